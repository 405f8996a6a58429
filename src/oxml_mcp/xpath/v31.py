from oxml_mcp import xpath


def function_signatures() -> dict[str, str]:
    return xpath.function_signatures("3.1")
