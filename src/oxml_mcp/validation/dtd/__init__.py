"""DTD validation: every validity constraint of XML 1.0. The DTD itself is read in `document`."""

from oxml_mcp.validation.dtd.validation import validate_dtd

__all__ = ["validate_dtd"]
