"""Seeded documents with records, prose, namespaces and every kind of spelling."""

_NAMES = ["a", "b", "item", "item", "p:c", "é"]
_VALUES = ["1", "2", "x y", "&amp;", "&#65;", "&co;", "🐝"]
_CHARACTERS = ["a", " ", "\n", "\r", "\t", "<", "&", "]]>", "'", '"', "é", "🐝", "&amp;"]


def random_text(random):
    return "".join(random.choices(_CHARACTERS, k=random.randrange(5)))


def random_document(random):
    step = random.choice(["  ", "\t", None])
    line_end = random.choice(["\n", "\n", "\r\n"])
    children = _content(random, 1, step, random.randint(2, 6))
    text = (
        random.choice(["", '<?xml version="1.0"?>\n', "<!-- head -->\n"])
        + f'<!DOCTYPE r [<!ENTITY co "Acme">]>\n<r xmlns:p="urn:p">{children}</r>'
        + random.choice(["", "\n"])
    )
    return text.replace("\n", line_end)


def _content(random, depth, step, count):
    inner, outer = ("", "") if step is None else ("\n" + step * depth, "\n" + step * (depth - 1))
    return "".join(inner + _node(random, depth, step) for _ in range(count)) + outer


def _node(random, depth, step):
    kind = random.random()
    if kind < 0.12:
        return random.choice(["<!-- <c> -->", "<!--d-->", "<?pi x?>"])
    name = random.choice(_NAMES)
    tag = name + "".join(
        random.choice([" ", "\n   "]) + key + random.choice(['="{}"', " = '{}'"]).format(value)
        for key in random.sample(["id", "n", "p:k"], random.randrange(3))
        for value in [random.choice(_VALUES)]
    )
    if kind < 0.3:
        return f"<{tag}{random.choice(['/>', ' />'])}"
    if kind < 0.6 or depth > 3:
        return f"<{tag}>{random.choice([*_VALUES, '', '<![CDATA[<y>]]>'])}</{name}>"
    if kind < 0.7:
        return f"<para>one <em>two</em>\n <em>{random.choice(_VALUES)}</em> three<br/></para >"
    default = ' xmlns="urn:d"' if kind > 0.95 else ""
    return f"<{tag}{default}>{_content(random, depth + 1, step, random.randint(1, 4))}</{name}>"
