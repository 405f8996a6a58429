from oxml_mcp.validation.dtd import validate_dtd


def by_both_paths(document):
    """The violations, which must not depend on the fast check."""
    fast, plain = validate_dtd(document), validate_dtd(document, fast=False)
    assert [(it.path, it.message) for it in fast] == [(it.path, it.message) for it in plain]
    return fast
