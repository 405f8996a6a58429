"""Random FLWOR expressions that cannot fail, and whose order the specification fixes."""


def random_records(rng):
    def record(number):
        group = rng.choice(['g="a"', 'g="b"', 'g="B"', 'g=""', ""])
        values = "".join(f"<v>{rng.choice([1, 2, 2.5, 10])}</v>" for _ in range(rng.randrange(3)))
        return f'<o n="{number}" {group} k="{rng.choice([0, 1, 2, 3, 11, "x"])}">{values}</o>'

    return f"<r>{''.join(map(record, range(rng.randint(9, 14))))}</r>"


def random_flwor(rng):
    #: Each variable's name, and whether it holds records or atomic values.
    variables = {}
    clauses = []

    def declare(kind):
        name = f"$v{len(variables)}"
        variables[name] = kind
        return name

    def key():
        name = rng.choice(list(variables))
        if variables[name] == "values":
            return rng.choice([f"count({name})", f"string({name}[1])", f"number({name}[1])"])
        ways = ["{}[1]/@g", "{}[1]/number(@k)", "count({}/v)", "sum({}/v)", "{}[last()]/@k"]
        return rng.choice([*ways, "{}[1]/v[1]/xs:decimal(.)"]).format(name)

    def for_clause():
        sources = [("//o", "records"), ("//o[v]", "records"), ("(1, 2.0, 2e0)", "values")]
        sources += [(f"{name}/v", "values") for name in variables if variables[name] == "records"]
        source, kind = rng.choice(sources)
        empty = " allowing empty" * (rng.random() < 0.2)
        name, at = declare(kind), f" at {declare('values')}" if rng.random() < 0.3 else ""
        return f"for {name}{empty}{at} in {source}"

    def order_by(keys):
        ends = ["", " descending", " empty greatest", " descending empty greatest"]
        return "stable order by " + ", ".join(each + rng.choice(ends) for each in keys)

    def group_by():
        others.remove(group_by)  # Saxon 13.1 mixes up the variables of a second `group by`
        keys = [key() for _ in range(rng.randint(1, 2))]
        names = [declare("values") for _ in keys]
        bindings = ", ".join(f"{name} := {each}" for name, each in zip(names, keys, strict=True))
        return f"group by {bindings} {order_by(names)}"  # the order of groups is left open

    def let():
        value = key()
        return f"let {declare('values')} := {value}"

    others = [
        let,
        group_by,
        lambda: f"where string({key()}) {rng.choice(['=', '!=', '<='])} string({key()})",
        lambda: order_by([key() for _ in range(rng.randint(1, 2))]),
        lambda: f"count {declare('values')}",
    ]
    clauses.append(for_clause())
    for number in range(rng.randint(1, 4)):
        clauses.append(for_clause() if number < 2 and rng.random() < 0.3 else rng.choice(others)())
    shown = (name + " ! string(@n)" * (kind == "records") for name, kind in variables.items())
    return f"{' '.join(clauses)} return string-join(({', '.join(shown)}), ' ')"
