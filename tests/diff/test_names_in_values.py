"""A name in a value means what the declarations around it say."""

import pytest

from oxml_mcp import parse

ROOT = '<p:a xmlns:p="urn:p" xmlns:i="http://www.w3.org/2001/XMLSchema-instance">'


@pytest.mark.parametrize(("declaration", "name"), [("xmlns", "T"), ("xmlns:q", "q:T")])
def test_a_declaration_that_moves_away_changes_the_type(declaration, name):
    old = parse(f'{ROOT}<p:b {declaration}="urn:t" i:type="{name}"/><p:c/></p:a>')
    new = parse(f'{ROOT}<p:b i:type="{name}"/><p:c {declaration}="urn:t"/></p:a>')
    assert [(change.old, change.new) for change in old.diff(new).changes] == [("{urn:t}T", name)]
