"""Whole jobs over a folder, each in one call from the official client."""

import csv
import gzip
import random
import zipfile
from collections import Counter
from decimal import Decimal

import pytest

from tests.outside_data import REAL, needs_real
from tests.servers import blocking, stdio_client

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
SITEMAP = "http://www.sitemaps.org/schemas/sitemap/0.9"
URLS = [f"https://example.com/?page={number}&lang=en" for number in range(300)]


def reports():
    """For each report, its test cases as (class, seconds)."""
    pick = random.Random(13).randrange
    return [[(f"C{pick(60)}", Decimal(pick(9999)) / 1000) for _ in range(20)] for _ in range(200)]


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")

    def save(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")

    for number, cases in enumerate(reports()):
        tests = "".join(f'<testcase classname="{name}" time="{time}"/>' for name, time in cases)
        save(f"reports/{number}.xml", f"<testsuite>{tests}</testsuite>")
    for locale, keys in {"values": "abcd", "values-de": "ac", "values-fr": "abcd"}.items():
        strings = "".join(f'<string name="{key}">text</string>' for key in keys)
        save(f"res/{locale}/strings.xml", f"<resources>{strings}</resources>")
    with zipfile.ZipFile(folder / "report.docx", "w", zipfile.ZIP_DEFLATED) as docx:
        body = (
            "<w:p><w:r><w:t>Hel</w:t></w:r><w:r><w:t>lo</w:t></w:r></w:p><w:p><w:t>Bye</w:t></w:p>"
        )
        docx.writestr("word/document.xml", f'<w:document xmlns:w="{WORD}">{body}</w:document>')
    urls = "".join(f"<url><loc>{url.replace('&', '&amp;')}</loc></url>" for url in URLS)
    sitemap = f'<urlset xmlns="{SITEMAP}">{urls}</urlset>'
    (folder / "sitemap.xml.gz").write_bytes(gzip.compress(sitemap.encode()))
    with blocking(stdio_client("--documents", folder)) as ask:
        yield lambda **arguments: ask("call_tool", "xml_query", arguments)


def test_the_ten_slowest_classes_in_200_reports_as_csv(query):
    seconds = Counter()
    for name, time in (case for cases in reports() for case in cases):
        seconds[name] += time
    result = query(
        documents="reports/*.xml",
        xpath="for $t in //testcase group by $c := $t/@classname let $s := sum($t/@time) "
        "order by $s descending return map {'class': $c, 'seconds': $s}",
        output="table",
        limit=10,
    )
    header, *rows, _ = csv.reader(result["content"][0]["text"].splitlines())
    assert header == ["class", "seconds"]
    assert [(name, Decimal(time)) for name, time in rows] == seconds.most_common(10)
    assert result["structuredContent"]["document_count"] == 200


def test_the_keys_that_one_locale_lacks(query):
    result = query(
        document="res/values/strings.xml",
        xpath="//string/@name[not(. = doc('res/values-de/strings.xml')//string/@name)]",
    )
    assert result["content"][0]["text"] == "b\nd"


def test_the_locales_that_lack_a_key(query):
    result = query(documents="res/**/strings.xml", xpath="/*[not(string/@name = 'b')]/name()")
    assert result["structuredContent"]["count"] == 1
    result = query(xpath="collection('res/**/*.xml')[not(//@name = 'b')]/document-uri()")
    assert result["structuredContent"]["values"] == ["res/values-de/strings.xml"]


def test_the_paragraphs_of_a_docx(query):
    result = query(document="report.docx!/word/document.xml", xpath="//w:p", namespaces={"w": WORD})
    assert result["content"][0]["text"] == "Hello\nBye"


def test_the_urls_in_a_compressed_sitemap(query):
    result = query(document="sitemap.xml.gz", xpath="//loc", namespaces={"": SITEMAP})
    assert result["structuredContent"]["values"] == URLS


@needs_real
def test_which_modules_use_guava():
    arguments = {
        "documents": "**/pom.xml",
        "xpath": "//dependency[groupId = 'com.google.guava']",
        "namespaces": {"": "http://maven.apache.org/POM/4.0.0"},
        "columns": {"module": "/project/artifactId", "uses": "artifactId", "version": "version"},
    }
    with blocking(stdio_client("--documents", REAL / "gson")) as ask:
        text = ask("call_tool", "xml_query", arguments)["content"][0]["text"]
    assert text.splitlines() == [
        "document,module,uses,version",
        "gson/pom.xml,gson,guava-testlib,33.6.0-jre",
        "gson/pom.xml,gson,guava,33.6.0-jre",
        "proto/pom.xml,proto,guava,33.6.0-jre",
    ]
