"""Saxon is the reference. OXML_ROUNDS multiplies the cases, and OXML_SEED changes them."""

import os
import random
import re

import pytest
from oxml_mcp.xpath.v31.parser import Parser
from saxonche import PySaxonApiError, PySaxonProcessor

from oxml_mcp.document import parse
from oxml_mcp.errors import ExpressionError
from oxml_mcp.limits import NATIVE
from oxml_mcp.xpath.functions import DECLARED
from oxml_mcp.xpath.v31 import compile_31
from tests.xpath.v1.generators import NAMESPACES, random_document
from tests.xpath.v31.generators import random_query, random_value

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
SEED = os.environ.get("OXML_SEED", "31")
FAILS = "an error"


@pytest.fixture(scope="module")
def saxon():
    return PySaxonProcessor(license=False)


def differences(saxon, xml, expressions):
    """Each expression on which we and Saxon disagree, with both answers."""
    document, theirs = parse(xml), saxon.new_xpath_processor()
    theirs.set_context(xdm_item=saxon.parse_xml(xml_text=xml, encoding="utf-8"))
    for prefix, uri in (Parser.DEFAULT_NAMESPACES | NAMESPACES).items():
        theirs.declare_namespace(prefix, uri)
    for expression in expressions:
        joined = f"string-join(({expression}), '|')"
        try:
            (answer,) = compile_31(joined, NAMESPACES, NATIVE, auto=False).evaluate(document)
        except ExpressionError:
            answer = FAILS
        try:
            expected = theirs.evaluate_single(joined, encoding="utf-8").get_string_value("utf-8")
        except PySaxonApiError:
            expected = FAILS
        if answer != expected:
            yield expression, answer, expected


def test_queries_on_random_documents(saxon):
    rng = random.Random(SEED)
    for _ in range(30 * ROUNDS):
        while len(xml := random_document(rng)) > 1500:  # nested queries cost its size cubed
            pass
        assert not list(differences(saxon, xml, [random_query(rng) for _ in range(25)])), xml


OPERATORS = ["+", "-", "*", "div", "idiv", "mod", "=", "<", ">=", "eq", "ne", "lt", "||"]
#: Their results depend on the processor or the moment, or they need more than plain values.
NOT_COMPARED = re.compile(
    "current-|implicit|default-|static-base|collation-key|random|error|trace|serialize|format-"
    r"|\b(node|element|function)\("
)
#: Saxon spells a zero xs:duration P0M, and refuses a substring that starts between 0 and 0.5.
SAXON_SLIPS = re.compile(r"xs:duration\(.*'P0M'|substring\(.*\b0\.[0-4]")


def random_call(rng):
    if rng.random() < 0.3:
        left, right = (random_value(rng, "xs:anyAtomicType") for _ in range(2))
        return f"{left} {rng.choice(OPERATORS)} {right}"
    declared = rng.choice(
        [one for one in DECLARED.values() if not NOT_COMPARED.search(one.name + one.signature)]
    )
    # With one argument, resolve-uri needs a base URI, which a query here does not have.
    arity = 2 if declared.name == "resolve-uri" else rng.choice(declared.arities[:2])
    parameters = Parser.signature(declared.signature).parameters[:arity]
    call = f"{declared.name}({', '.join(random_value(rng, one.written) for one in parameters)})"
    # The last bit of a sine or a logarithm is the platform's own.
    return f"xs:float({call})" if declared.name.startswith("math:") else call


def test_calls_with_random_values(saxon):
    rng = random.Random(SEED)
    calls = [random_call(rng) for _ in range(3_000 * ROUNDS)]
    compared = [call for call in calls if not SAXON_SLIPS.match(call)]
    assert not list(differences(saxon, "<r/>", compared))
