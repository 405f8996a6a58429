"""The error for a backend that fails during a call."""

from oxml_mcp.errors import OxmlError


class BackendError(OxmlError):
    """A service or an upstream server failed. The message names no address and no header."""
