from oxml_mcp.xpath.axes import AXES as AXES
