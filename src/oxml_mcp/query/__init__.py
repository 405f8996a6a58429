"""A query from its text to a page of values or rows, with hints. Every host stands on this.

Importing it does not load the XPath engine. `compiling.py` and the modules after it do.
"""

from oxml_mcp.query.request import EVERYTHING, OUTPUTS, Request, Window

__all__ = ["EVERYTHING", "OUTPUTS", "Request", "Window"]
