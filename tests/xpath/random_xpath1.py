"""Random documents and XPath 1.0 expressions with one small vocabulary, so they often match."""

import os
import random

from oxml_mcp.xpath.axes import AXES

NAMESPACES = {"p": "urn:p", "d": "urn:d"}
ELEMENTS = ["a", "a", "b", "b", "div", "p:a", "or", "x.y"]
ATTRIBUTES = ["n", "m", "p:n"]
TEXTS = ["1", "2", " 2 ", "2.5", "-1", "10", "0", "x", "ab", "a b", "i1 i2", "é", " "]
DATES = ["2024-01-01", "2024-01-01T05:00:00+06:00", "2023-05-01"]
COMPARISONS = ["=", "=", "!=", "<", "<=", ">", ">="]


def random_cases(documents, *, portable):
    """Each seeded document with 25 expressions. OXML_ROUNDS multiplies the documents."""
    for seed in range(documents * int(os.environ.get("OXML_ROUNDS", 1))):
        rng = random.Random(seed)
        expressions = Expressions(rng, portable=portable)
        yield random_document(rng), [expressions.expression() for _ in range(25)]


def random_document(rng):
    texts, ids = TEXTS + DATES, iter(range(1000))

    def element(depth):
        name = rng.choice(ELEMENTS)
        attributes = [
            f'{key}="{rng.choice([*texts, ""])}"' for key in ATTRIBUTES if rng.random() < 0.4
        ]
        if depth == 0:
            attributes.append('xmlns:p="urn:p"')
        for chance, extra in (
            (0.06, 'xmlns="urn:d"'),
            (0.1, f'xml:lang="{rng.choice(["en", "EN-gb", "eng", ""])}"'),
            (0.2, f'xml:id="i{next(ids)}"'),
        ):
            if rng.random() < chance:
                attributes.append(extra)
        if depth < 2 and rng.random() < 0.06:  # wide enough to be indexed
            content = [child(max(depth, 2 + (rng.random() < 0.9))) for _ in range(55)]
        else:
            content = [child(depth) for _ in range(rng.randint(depth < 2, 6 - depth))]
        return f"<{' '.join([name, *attributes])}>{''.join(content)}</{name}>"

    def child(depth):
        roll = rng.random()
        if roll < 0.3:
            return rng.choice(texts)
        if roll < 0.4:
            return other()
        return element(depth + 1) if depth < 3 else f"<b>{rng.choice([*texts, ''])}</b>"

    def other():
        return rng.choice(["<!--1-->", "<!--c-->", "<?a 2?>", "<?t?>"])

    before, after = rng.choice([(0, 0), (1, 0), (1, 1)])
    return other() * before + element(0) + other() * after


class Expressions:
    """With `portable`, they keep clear of libxml2's departures from the specification."""

    def __init__(self, rng, *, portable):
        self.rng = rng
        self.portable = portable
        self.predicate_depth = 0

    def pick(self, *options):
        """One option, with each `{}` in it filled from the generators that follow it."""
        option = self.rng.choice(options)
        if isinstance(option, str):
            return option
        template, *parts = option
        return template.format(*[part() for part in parts])

    def expression(self):
        return self.rng.choice([self.nodes] * 4 + [self.number, self.string, self.boolean])(3)

    def nodes(self, depth, attributes=True):
        def inner():
            return self.nodes(depth - 1, attributes)

        def elements():
            return self.nodes(depth - 1, attributes=not self.portable)

        if depth > 0 and self.rng.random() < 0.2:
            return self.pick(
                ("({} | {})", inner, inner),
                ("({})[{}]", elements, lambda: self.predicate(depth - 1)),
                ("({})/{}", elements, lambda: self.steps(depth - 1, attributes)),
                ("id({})", lambda: self.pick("'i2 i0'", "'i1'", "//@n", "//@m")),
            )
        start = self.pick("//", "//", "//", "/*/", "/")
        if self.predicate_depth and self.rng.random() < 0.85:
            start = self.pick("", "", "", "", ".//", "../")
        return start + self.steps(depth, attributes)

    def steps(self, depth, attributes):
        count = self.rng.choice([1, 1, 1, 2, 2, 3])
        steps = [self.step(depth, attributes=not self.portable) for _ in range(count - 1)]
        steps.append(self.step(depth, attributes))
        return "".join(step + self.pick("/", "/", "/", "//") for step in steps).rstrip("/")

    def step(self, depth, attributes):
        roll = self.rng.random()
        if roll < 0.1:
            return self.pick(".", "..")
        if roll < 0.3 and attributes:
            step = "@" + self.pick(*ATTRIBUTES, "*", "p:*", "node()")
            if self.portable:
                return step + self.pick("", "", "[1]", "[. > 1]", "/..", "/ancestor::*[2]")
        else:
            axes = [axis for axis in AXES if axis not in ("attribute", "namespace")]
            axis = self.rng.choice(axes if self.portable else list(AXES)) + "::"
            step = (axis if roll > 0.55 else "") + self.pick(
                *ELEMENTS,
                *["*", "*", "*", "*", "node()", "node()", "text()", "d:b", "p:*", "comment()"],
                *["processing-instruction()", "processing-instruction('a')", "*[local-name()='a']"],
            )
        while depth > 0 and self.rng.random() < 0.35:
            step += f"[{self.predicate(depth - 1)}]"
        return step

    def predicate(self, depth):
        self.predicate_depth += 1
        predicate = self.pick(
            *["1", "1", "2", "last()"],
            ("position() {} {}", self.comparison, lambda: self.pick("1", "2", "2.5", "last()")),
            *[("{}", lambda: self.boolean(depth))] * 5,
            ("{}", lambda: self.anything(depth)),
            ("{}", lambda: self.nodes(depth)),
        )
        self.predicate_depth -= 1
        return predicate

    def comparison(self):
        return self.rng.choice(COMPARISONS)

    def anything(self, depth):
        if self.predicate_depth and self.rng.random() < 0.35:
            return self.pick(".", "@n", "@m", "a", "b", "text()", "../b", "../*/@n")
        kinds = [self.nodes] * 3 + [self.number, self.string] * 2 + [self.boolean]
        return self.rng.choice(kinds)(depth - 1)

    def boolean(self, depth):
        def value():
            return self.anything(depth)

        def text():
            return self.text(depth)

        if depth < 0:
            return self.pick("true()", "false()")
        return self.pick(
            *[("({} {} {})", value, self.comparison, value)] * 8,
            ("({} and {} or {})", value, value, value),
            ("({} {} {} {} {})", value, self.comparison, value, self.comparison, value),
            ("not({})", value),
            ("boolean({})", value),
            ("contains({}, {})", text, text),
            ("starts-with({}, {})", text, text),
            "lang('en')" if self.predicate_depth else "true()",
        )

    def number(self, depth):
        def value():
            return self.anything(depth)

        def operator():
            return self.pick("+", "-", "*", "div", "mod")

        if depth < 0 or self.rng.random() < 0.3:
            in_focus = ["position()", "last()", "number()", "string-length()"]
            return self.pick(
                "0", "1", "2", "2.5", ".5", "10", *in_focus * (self.predicate_depth > 0)
            )
        return self.pick(
            *[("count({})", lambda: self.nodes(depth))] * 3,
            ("sum({})", lambda: self.nodes(depth)),
            ("({} {} {})", value, operator, value),
            ("({} {} -{} {} {})", value, operator, value, operator, value),
            ("{}({})", lambda: self.pick("number", "floor", "ceiling", "round"), value),
            ("string-length({})", lambda: self.text(depth)),
        )

    def text(self, depth):
        """An argument that is converted to a string."""
        if not self.portable:
            return self.anything(depth)
        return self.rng.choice([self.nodes, self.string, self.string, self.boolean])(depth - 1)

    def string(self, depth):
        def text():
            return self.text(depth)

        def number():
            return self.number(depth - 1)

        def naming():
            return self.pick("name", "local-name", "namespace-uri")

        if depth < 0 or self.rng.random() < 0.4:
            if self.predicate_depth and self.rng.random() < 0.3:
                return self.pick("string()", "normalize-space()", ("{}()", naming))
            return f"'{self.rng.choice([*TEXTS, *DATES, '', 'a', 'b'])}'"
        return self.pick(
            ("{}({})", naming, lambda: self.nodes(depth)),
            ("{}({})", lambda: self.pick("string", "normalize-space"), text),
            ("concat({}, '_', {})", text, text),
            ("substring-{}({}, {})", lambda: self.pick("before", "after"), text, text),
            ("substring({}, {})", text, number),
            ("substring({}, {}, {})", text, number, number),
            ("translate({}, {}, {})", text, text, text),
        )
