import random

import pytest

from tests.conformance.runner import failure_of, load_suite, surprises
from tests.outside_data import W3C, needs_w3c


@needs_w3c
@pytest.mark.parametrize(
    ("suite", "size"),
    [
        ("xmlconf", 700),
        ("xsd", 400),
        ("qt3", 2000),
        ("flwor", 86),
        ("dtd", 200),
        ("relaxng", 451),
        ("xquery", 500),
        ("xslt", 300),
    ],
)
def test_a_seeded_sample_fails_only_where_it_is_known_to(suite, size):
    cases = random.Random(1).sample(load_suite(W3C, suite), size)
    failures = [failure_of(suite, case) for case in cases]
    assert list(surprises(suite, cases, failures)) == []
