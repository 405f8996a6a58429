import re

from hypothesis import given
from hypothesis import strategies as st

from oxml_mcp.document.declarations import Particle
from oxml_mcp.validation.dtd.automaton import Automaton, Work

_occurrences = st.sampled_from(["", "?", "*", "+"])
particles = st.recursive(
    st.builds(Particle, st.sampled_from("abc"), _occurrences, st.just(False)),
    lambda inner: st.builds(
        Particle, st.lists(inner, min_size=1, max_size=3).map(tuple), _occurrences, st.booleans()
    ),
    max_leaves=6,
)


def pattern(particle):
    term, occurrence, is_choice = particle
    body = term if isinstance(term, str) else ("|" if is_choice else "").join(map(pattern, term))
    return f"(?:{body}){occurrence}"


@given(particles, st.lists(st.text("abc", max_size=4), min_size=10, max_size=10))
def test_a_model_matches_what_its_regular_expression_matches(model, sequences):
    automaton = Automaton(model, Work())
    for names in sequences:
        state = automaton.start
        for name in names:
            state = state and automaton.step(state, name)
        assert bool(state and state.may_end) == bool(re.fullmatch(pattern(model), names))
