"""Jobs that build XML, each in one call from the official client."""

import pytest
from lxml import etree

from tests.servers import blocking, stdio_client

ATOM = {"a": "http://www.w3.org/2005/Atom"}
JUNIT = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="testsuites">
<xs:complexType><xs:sequence><xs:element name="testsuite" maxOccurs="unbounded"/></xs:sequence>
<xs:attribute name="tests" type="xs:integer"/><xs:attribute name="time" type="xs:decimal"/>
</xs:complexType></xs:element></xs:schema>"""
RSS = """<?xml version="1.0"?><rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"><channel>
<title>Q&amp;A</title><link>https://example.org/</link><atom:link href="feed" rel="self"/>
<item><title><![CDATA[R&D <now>]]></title><link>https://example.org/?a=1&amp;b=2</link>
<pubDate>Thu, 29 Feb 2024 12:00:00 GMT</pubDate></item></channel></rss>"""


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listed")
    for n in range(200):
        cases = f'<testcase name="a{n}"/><testcase name="b"><failure>1 &lt; 2</failure></testcase>'
        (folder / f"TEST-{n:03}.xml").write_text(f'<testsuite time="0.1">{cases}</testsuite>')
    (folder / "feed.rss").write_text(RSS)
    with blocking(stdio_client("--documents", folder)) as ask:

        def query(xpath, **arguments):
            result = ask("call_tool", "xml_query", {"xpath": xpath, **arguments})
            assert not {"hints", "truncated"} & result["structuredContent"].keys()
            return etree.fromstring(result["content"][0]["text"])

        yield query


def test_merges_200_reports(query):
    merged = query(
        "<testsuites tests='{count(//testcase)}' time='{sum(//@time)}'>{//testsuite}</testsuites>",
        documents="TEST-*.xml",
    )
    etree.XMLSchema(etree.fromstring(JUNIT)).assertValid(merged)
    assert dict(merged.attrib) == {"tests": "400", "time": "20"}
    assert merged.xpath("*/*[1]/@name") == [f"a{n}" for n in range(200)]


def test_turns_rss_into_atom(query):
    feed = query(
        f"""<feed xmlns="{ATOM["a"]}"><title>{{/rss/channel/title/text()}}</title>
          <id>{{string(/rss/channel/link)}}</id>{{
          for $item in //item return <entry>
            <title>{{string($item/title)}}</title><link href="{{$item/link}}"/>
            <updated>{{parse-ietf-date($item/pubDate)}}</updated>
          </entry>}}</feed>""",
        document="feed.rss",
    )
    assert feed.xpath("//a:*/text() | //a:link/@href", namespaces=ATOM) == [
        *("Q&A", "https://example.org/", "R&D <now>"),
        *("https://example.org/?a=1&b=2", "2024-02-29T12:00:00Z"),
    ]


def test_regroups_records(query):
    people = "".join(f'<p town="{town}">{n}</p>' for n, town in enumerate("BABC"))
    towns = query(
        "<towns>{for $p in //p group by $t := $p/@town order by $t "
        "return <town name='{$t}'>{$p}</town>}</towns>",
        xml=f"<people>{people}</people>",
    )
    assert [(t.get("name"), *t.itertext()) for t in towns] == [
        ("A", "1"),
        ("B", "0", "2"),
        ("C", "3"),
    ]
