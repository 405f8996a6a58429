"""EN 16931 and Peppol fire what Saxon fires, and the conformance cases pass."""

import random

import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import call_tool
from oxml_mcp.validation.schematron import Rules
from tests.outside_data import needs_real
from tests.validation.schematron import corpus
from tests.validation.schematron.corpus import needs_schematron
from tests.validation.schematron.recipe import assert_recipe, recipe_call

pytestmark = needs_schematron


@pytest.fixture(scope="module")
def host():
    return corpus.host_with_rules()


def test_every_invoice(host):
    cases = corpus.load("invoices")
    assert {case["id"]: corpus.fired(case, host) for case in cases} == {
        case["id"]: case["fired"] for case in cases
    }


def test_the_conformance_cases():
    failing = {case["id"] for case in corpus.load("conformance") if not corpus.conforms(case)}
    assert failing == corpus.KNOWN_FAILURES.keys()


@pytest.mark.parametrize("name", [corpus.EN16931, corpus.PEPPOL])
def test_skipping_by_absent_names_changes_nothing(name):
    store = MemoryStore(corpus.rule_files())
    rules = Rules(File(name, store.read(name), listed=True), resolver=Resolver({}, store))
    for case in random.Random(1).sample(corpus.load("invoices"), 25):
        document = parse(case["xml"])
        fast, plain = (rules.run(document, fast=fast).report for fast in (True, False))
        assert fast == plain


@needs_real
def test_one_call_checks_an_invoice_against_its_schema_and_both_rule_sets():
    assert_recipe(call_tool(*recipe_call()))
