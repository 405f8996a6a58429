import pytest

from oxml_mcp.document import sections


@pytest.fixture(scope="module", autouse=True)
def tiny_sections():
    """So that a short document is cut at nearly every place where it may be."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sections, "SECTION_CHARACTERS", 12)
        patch.setattr(sections, "_RUN_PER_CONTEXT", 0)
        yield
