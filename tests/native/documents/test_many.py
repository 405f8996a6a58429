"""Questions over many, packed and large files, each in one call from the official client."""

import gzip
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import MCPError

from tests.safety.archives import HARMFUL, zipped
from tests.servers import as_json, stdio_client, stdio_server

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
ORDERS = 40_000
BY_CUSTOMER = "for $o in //order group by $c := $o/@c return map { 'c': $c, 'sum': sum($o/total) }"


def contents():
    for number in range(200):
        cases = f'<testcase classname="C{number % 20}" time="0.{number % 20:02}"/>' * 3
        yield f"reports/TEST-{number}.xml", f"<testsuite>{cases}</testsuite>"
    for locale, keys in {"": "abc", "-de": "ab", "-fr": "a"}.items():
        strings = "".join(f'<string name="{key}">x</string>' for key in keys)
        yield f"res/values{locale}/strings.xml", f"<resources>{strings}</resources>"
    runs = "<w:p><w:r><w:t>Hel</w:t></w:r><w:r><w:t>lo</w:t></w:r></w:p><w:p><w:t>Bye</w:t></w:p>"
    yield "a.docx", zipped({"word/document.xml": f'<w:body xmlns:w="{WORD}">{runs}</w:body>'})
    yield (
        "sitemap.xml.gz",
        gzip.compress(b'<urlset xmlns="urn:s"><loc>/a</loc><loc>/b</loc></urlset>'),
    )
    orders = (f'<order c="{n % 2}"><total>0.10</total></order>\n' for n in range(ORDERS))
    export = f"<export>\n{''.join(orders)}</export>"
    yield "large/export.xml", export
    yield "large/cut.xml", export[:-99]
    yield "bomb.xml.gz", HARMFUL["gzip bomb"][1]()
    yield "../secret.xml", "<a>classified</a>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many") / "listed"
    for name, content in contents():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.fixture(scope="module")
def ask(folder):
    client = stdio_client("--documents", folder, "--max-document-mib", 1)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield lambda method, *given, **named: as_json(
            portal.call(partial(getattr(client, method), *given, **named))
        )


def query(ask, xpath, **arguments):
    return ask("call_tool", "xml_query", {"xpath": xpath, **arguments})["content"][0]["text"]


def test_the_slowest_classes_of_200_reports(ask):
    xpath = (
        "for $t in //testcase group by $c := $t/@classname let $s := sum($t/@time) "
        "order by $s descending return map {'class': $c, 'seconds': $s}"
    )
    text = query(ask, xpath, documents="reports/*.xml", output="table", limit=2)
    assert text.splitlines()[:3] == ["class,seconds", "C19,5.7", "C18,5.4"]


def test_the_keys_that_one_locale_lacks(ask):
    xpath = "//string/@name[not(. = doc('res/values-fr/strings.xml')//@name)]"
    assert query(ask, xpath, document="res/values/strings.xml") == "b\nc"


def test_packed_files(ask):
    member = "a.docx!/word/document.xml"
    assert query(ask, "//w:p", document=member, namespaces={"w": WORD}) == "Hello\nBye"
    assert query(ask, "//*:loc", document="sitemap.xml.gz") == "/a\n/b"
    assert member in query(ask, "//*:p", document="a.docx")


def test_a_large_file_is_read_in_one_pass_with_progress(ask):
    heard = []

    async def hear(progress, total, message):
        heard.append(progress)

    arguments = {"document": "large/export.xml", "xpath": BY_CUSTOMER, "output": "table"}
    result = ask("call_tool", "xml_query", arguments, progress_callback=hear)
    assert result["structuredContent"]["rows"] == [["0", "2000"], ["1", "2000"]]
    assert heard and heard == sorted(set(heard))
    summary = ask("call_tool", "xml_inspect", {"document": "large/export.xml"})["structuredContent"]
    assert summary["elements"] == {"export": 1, "order": ORDERS, "total": ORDERS}


def test_paths_and_lines_are_those_of_the_whole_file(ask):
    arguments = {"xpath": "//total", "output": "path", "offset": ORDERS - 1}
    result = ask("call_tool", "xml_query", {"document": "large/export.xml", **arguments})
    found = result["structuredContent"]
    assert (found["values"], found["lines"]) == ([f"/export/order[{ORDERS}]/total"], [ORDERS + 1])


def test_a_large_file_that_breaks_late_adds_nothing(ask):
    text = query(ask, "count(//order)", documents=["large", "bomb.xml.gz"])
    assert text.startswith("Skipped 2 of 3 documents")
    assert "500 to 1" in text
    assert text.endswith(f"\n{ORDERS}")


def test_another_query_is_refused_with_a_form_that_works(ask):
    for source in ({"document": "large/export.xml"}, {"documents": ["large/export.xml", "res"]}):
        for xpath in ("count(//order[total > avg(//total)])", "reverse(//order)"):
            assert query(ask, xpath, **source).endswith('Send {"xpath":"count(//order)"}')


def test_doc_never_gives_a_section_for_the_whole(ask):
    xpath = "count(//order[count(doc('large/export.xml')//order) < 40000])"
    assert "--max-document-mib" in query(ask, xpath, document="large/export.xml")


def test_no_glob_or_function_reaches_outside(ask, folder):
    secret = folder.parent / "secret.xml"
    (folder / "link").symlink_to(folder.parent)
    names = ["../secret.xml", "../*.xml", "*/../../*.xml", "a.docx!/../../secret.xml"]
    for name in [*names, str(secret), f"{secret.parent}/*", secret.as_uri()]:
        for xpath in (f"doc('{name}')", f"collection('{name}')"):
            assert "No listed file" in query(ask, xpath, xml="<a/>")
        assert query(ask, "/*", documents=name).startswith("No listed file")
    assert '"link/" cannot be read: it is a link' in query(ask, "/*", documents="link/*")


@pytest.mark.parametrize("method", ["list_resources", "list_tools", "list_resource_templates"])
def test_a_cursor_that_is_not_ours_is_invalid(ask, method):
    with pytest.raises(MCPError) as raised:
        ask(method, cursor="reports/TEST-1.xml")
    assert raised.value.code == -32602


def test_a_tilde_in_a_clients_config_is_expanded(folder, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder))
    with stdio_server("--documents", "~/res") as server:
        assert "values-fr/strings.xml" in server.opening["instructions"]
