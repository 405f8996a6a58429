"""Schemas whose patterns, includes or derivatives grow exponentially."""

import pytest

from oxml_mcp import LimitError, RelaxNG


def test_definitions_that_double_are_shared():
    steps = "\n".join(f"d{n + 1} = (d{n}, d{n}) | d{n}" for n in range(40))
    schema = RelaxNG(f"start = element r {{ d40 }}\nd0 = element a {{ empty }}\n{steps}")
    assert schema.validate("<r><a/><a/></r>")
    assert not schema.validate("<r/>")


def test_files_that_double():
    files = {f"{n}.rnc": f'external "{n + 1}.rnc" | external "{n + 1}.rnc"' for n in range(40)}
    with pytest.raises(LimitError, match="200,000"):
        RelaxNG('element r { external "0.rnc" }', schemas={**files, "40.rnc": "text"})


def test_an_ambiguous_grammar():
    steps = "\n".join(f"d{n + 1} = d{n}?, d{n}?" for n in range(30))
    schema = RelaxNG(f"start = element r {{ d30 }}\nd0 = element a {{ empty }}\n{steps}")
    with pytest.raises(LimitError, match="too ambiguous"):
        schema.validate(f"<r>{'<a/>' * 200}</r>")


def test_deep_nesting():
    with pytest.raises(LimitError):
        RelaxNG(f"element r {{ {'(' * 100_000} text {')' * 100_000} }}")
