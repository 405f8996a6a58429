"""The gateway's own fault at run time."""

from oxml_mcp.errors import OxmlError


class BackendError(OxmlError):
    """A service or an upstream server failed. The message names no address and no header."""
