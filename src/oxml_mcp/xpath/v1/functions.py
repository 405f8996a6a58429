from types import SimpleNamespace

from oxml_mcp.xpath import function_signatures

FUNCTIONS = {k: SimpleNamespace(signature=v) for k, v in function_signatures("1.0").items()}
