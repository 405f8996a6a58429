"""Following a hint of an edit never changes more nodes than were asked for."""

from random import Random

from oxml_mcp.document import parse
from oxml_mcp.edit import Draft, Edit, EditError
from oxml_mcp.edit.editor import Editor
from oxml_mcp.limits import NATIVE
from oxml_mcp.remedies import Hint

NAMES = ["project", "parent", "version", "dependency", "scope"]


def random_element(random, name, depth=0):
    children = random.choices(NAMES[1:], k=random.randint(0, 3) if depth < 3 else 0)
    content = "".join(random_element(random, child, depth + 1) for child in children)
    return f"<{name}>{content or random.choice(['test', 'Test', 'test '])}</{name}>"


def run(texts, xpath, namespaces):
    """The number of nodes that were changed, and the suggestions that were made."""
    drafts = [Draft(parse(text, name=f"{n}.xml"), f"{n}.xml") for n, text in enumerate(texts)]
    try:
        hints = Editor(drafts, namespaces, NATIVE).apply(
            [Edit(xpath, "set_attribute", "1", name="a")]
        )
        remedies = [hint.remedy for hint in hints if isinstance(hint, Hint)]
    except EditError as error:
        remedies = [error.remedy]
    suggestions = [remedy.settings for remedy in remedies if remedy and remedy.settings]
    return sum(draft.changes for draft in drafts), suggestions


def test_a_suggestion_selects_no_more_than_the_intended_path():
    followed = 0
    for seed in range(300):
        random = Random(seed)
        plain = [random_element(random, "project") for _ in range(random.randint(1, 2))]
        plain[1:] = [random.choice(["{}", "<all>{}</all>"]).format(text) for text in plain[1:]]
        paths = ["/".join(["/project", *random.choices(NAMES[1:], k=k)]) for k in (1, 2)]
        intended = random.choice([*paths, "|".join(paths)])
        asked, _ = run(plain, intended, {})
        texts, xpath = plain, intended
        match random.choice(["typo", "namespace", "literal", "none"]):
            case "typo":
                xpath = intended.replace("version", "verison").replace("scope", "Scope")
            case "namespace":
                texts = [text.replace("<project>", "<project xmlns='urn:m'>") for text in plain]
            case "literal":
                xpath = f"({intended})[. = 'TEST']"
                spellings = (f"({intended})[. = '{each}']" for each in ("test", "Test", "test "))
                asked = max(run(plain, each, {})[0] for each in spellings)
        for settings in run(texts, xpath, {})[1]:
            suggested = settings.get("xpath", xpath)
            assert run(texts, suggested, settings.get("namespaces", {}))[0] <= asked, (
                seed,
                suggested,
            )
            followed += 1
    assert followed > 50
