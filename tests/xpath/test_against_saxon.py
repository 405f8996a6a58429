"""Saxon is the reference. OXML_ROUNDS multiplies the cases, and OXML_SEED changes them."""

import os
import random
import re
from contextlib import suppress

import pytest
from saxonche import PySaxonApiError, PySaxonProcessor

from oxml_mcp.document import parse
from oxml_mcp.errors import ExpressionError
from oxml_mcp.xpath import BUILT_IN
from oxml_mcp.xpath.parsing.reader import STANDARD_PREFIXES
from tests.xpath.asking import results
from tests.xpath.random_constructors import random_constructor_query
from tests.xpath.random_flwor import random_flwor, random_records
from tests.xpath.random_xpath1 import NAMESPACES, random_document
from tests.xpath.random_xpath31 import random_query, random_value

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
SEED = os.environ.get("OXML_SEED", "31")
FAILS = "an error"


@pytest.fixture(scope="module")
def saxon():
    return PySaxonProcessor(license=False)


def differences(saxon, xml, expressions, version="3.1"):
    """Each expression on which we and Saxon disagree, with both answers."""
    document = parse(xml)
    theirs = saxon.new_xpath_processor() if version == "3.1" else saxon.new_xquery_processor()
    theirs.set_context(xdm_item=saxon.parse_xml(xml_text=xml, encoding="utf-8"))
    for prefix, uri in (STANDARD_PREFIXES | NAMESPACES).items():
        theirs.declare_namespace(prefix, uri)
    for expression in expressions:
        joined = expression if version == "xquery" else f"string-join(({expression}), '|')"
        try:
            (answer,) = results(joined, document, NAMESPACES, version)
        except ExpressionError:
            answer = FAILS
        try:
            if version == "3.1":
                value = theirs.evaluate_single(joined, encoding="utf-8")
            else:
                value = theirs.run_query_to_value(query_text=joined, encoding="utf-8").head
            expected = value.get_string_value("utf-8")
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


def test_flwor_expressions(saxon):
    rng = random.Random(SEED)
    for _ in range(12 * ROUNDS):
        xml, queries = random_records(rng), [random_flwor(rng) for _ in range(40)]
        assert not list(differences(saxon, xml, queries, "3.1+flwor")), xml
        assert sum(bool(results(query, parse(xml), version="3.1+flwor")) for query in queries) > 20


def test_constructors(saxon):
    rng, built = random.Random(SEED), 0
    for _ in range(5 * ROUNDS):
        while len(xml := random_document(rng)) > 1500:
            pass
        queries = [random_constructor_query(rng) for _ in range(25)]
        assert not list(differences(saxon, xml, queries, "xquery")), xml
        with suppress(ExpressionError):
            built += bool(results(queries[0], parse(xml), NAMESPACES, "xquery"))
    assert built >= 3 * ROUNDS


OPERATORS = ["+", "-", "*", "div", "idiv", "mod", "=", "<", ">=", "eq", "ne", "lt", "||"]
#: Their results depend on the processor or the moment, or they need more than plain values.
NOT_COMPARED = re.compile(
    "current-|implicit|default-|static-base|collation-key|random|error|trace|serialize|format-|^doc"
    r"|^oxml:|\b(node|element|function)\("
)
#: Saxon spells a zero xs:duration P0M, refuses a substring that starts between 0 and 0.5, divides
#: durations as doubles, and does not check the normal form of an empty text. It also reads
#: files that we do not, and gives a small quotient 18 places where we give it 18 digits.
SAXON_SLIPS = re.compile(
    r"xs:duration\(.*'P0M'|\(xs:dayTimeDuration.* div |substring\(.*\b0\.[0-4]"
    r"|normalize-unicode\(\(('')?\),"
    r"|substring\(.*\de-\d|unparsed-text|\(\d\) div \(\d\d+\)"
)


def random_call(rng):
    if rng.random() < 0.3:
        left, right = (random_value(rng, "xs:anyAtomicType") for _ in range(2))
        return f"{left} {rng.choice(OPERATORS)} {right}"
    declared = rng.choice([one for one in BUILT_IN.values() if not NOT_COMPARED.search(one.head)])
    # With one argument, resolve-uri needs a base URI, which a query here does not have.
    arity = 2 if declared.name == "resolve-uri" else rng.choice(declared.counts[:2])
    parameters = declared.parameters(arity)
    call = f"{declared.name}({', '.join(random_value(rng, one.written) for one in parameters)})"
    # The last bit of a sine or a logarithm is the platform's own.
    return f"xs:float({call})" if declared.name.startswith("math:") else call


def test_calls_with_random_values(saxon):
    rng = random.Random(SEED)
    calls = [random_call(rng) for _ in range(3_000 * ROUNDS)]
    compared = [call for call in calls if not SAXON_SLIPS.match(call)]
    assert not list(differences(saxon, "<r/>", compared))
