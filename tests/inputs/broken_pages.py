"""Seeded tag soup, and the trees that Chromium builds of it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from random import Random
from urllib.parse import unquote

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))

_TAGS = """
    a a b b i em strong font nobr code p p p div div span ul ol li li dl dt dd h1 h2 pre br hr img
    table table tbody thead tr tr td td th caption col colgroup form button input select option
    optgroup textarea label title script style noscript template iframe object ruby rt rp body head
    html meta link svg g path foreignObject desc math mi mtext annotation-xml image section my-tag
""".split()  # noqa: SIM905
_ATTRIBUTES = [
    *["", "", "", "", " id=a", " class='x y'", ' href="?a=1&b=2&copy=3"', " disabled", " A=1 a=2"],
    *[" title=&quot;x&amp", " type=hidden", " viewbox='0 0 1 1'", " encoding=text/html", " /"],
]
_TEXTS = [
    *["x", "two words", " ", "\n", "\r\n", "&amp;", "&nbsp", "&notit;", "&#x80;", "&#0;", "&bad;"],
    *["< ", "a < b", "</>", "<!-- c -->", "<!-->", "<!x>", "<![CDATA[d]]>", "é😀"],
    "<!doctype html>",
]
PAGE = """<!DOCTYPE html>
<html lang=en><head><meta charset=utf-8><title>Shop &amp; more</title>
<style>p > a { color: red }</style><script>if (a < b) write("<p>")</script></head>
<body><div id=menu><ul><li><a href="/?a=1&b=2">Home</a></li><li><a href=/b><b>Buy</b></a></li></ul>
</div><h1>Prices</h1><p>All <i>new <b>and</b></i> <font size=2>fresh&nbsp;</font><br></p>
<table><caption>Tea</caption><thead><tr><th>Kind</th><th>Price</th></tr></thead>
<tr><td><a href=/g>Green</a></td><td><span>3</span></td></tr></table>
<form action=/o><label>Cups <input name=n></label><textarea>a <b></textarea>
<button>Go</button></form>
<dl><dt>Sizes</dt><dd><pre>
S M L</pre><img src=a.png alt="<cup>"></dd></dl><!-- end --></body></html>
"""
_SCRIPT = """
const tree = (node) => node.nodeType === 3 ? node.data : node.nodeType === 8 ? ["#comment"] : [
  node.namespaceURI.endsWith("xhtml") ? node.localName : `{${node.namespaceURI}}${node.localName}`,
  Object.fromEntries([...node.attributes].map((each) => [each.name, each.value])),
  ...[...(node instanceof HTMLTemplateElement ? node.content : node).childNodes].map(tree),
];
const read = (page) => tree(new DOMParser().parseFromString(page, "text/html").documentElement);
document.body.textContent = encodeURIComponent(JSON.stringify(PAGES.map(read)));
"""


def damaged(page, seed):
    """With a few tags left out, doubled or swapped, as hand editing leaves a page."""
    random, tokens = Random(seed), re.split("(<[^<>]*>)", page)
    tags = range(1, len(tokens), 2)
    for _ in range(random.randint(1, 8)):
        one, other = random.choices(tags, k=2)
        changes = [
            ("", tokens[other]),
            (tokens[one] * 2, tokens[other]),
            (tokens[other], tokens[one]),
        ]
        tokens[one], tokens[other] = random.choice(changes)
    return "".join(tokens)


def tag_soup(seed):
    random = Random(seed)

    def token():
        start = f"<{random.choice(_TAGS)}{random.choice(_ATTRIBUTES)}>"
        return random.choice([start, start, f"</{random.choice(_TAGS)}>", random.choice(_TEXTS)])

    doctype = random.choice(["", "<!DOCTYPE html>"])
    return doctype + "".join(token() for _ in range(random.randint(3, 40)))


def chromium_trees(pages):
    """DOMParser runs no script and loads nothing."""
    listed = json.dumps(pages).replace("<", "\\u003c")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        driver = Path(folder, "driver.html")
        driver.write_text(f"<body><script>const PAGES = {listed};{_SCRIPT}</script>")
        options = [
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={folder}/profile",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ]
        command = [CHROMIUM, *options, "--dump-dom", driver.as_uri()]
        dump = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    return json.loads(unquote(re.search("<body>(.*)</body>", dump.stdout, re.DOTALL)[1]))


def our_tree(element):
    """In the form that `chromium_trees` gives."""
    if not isinstance(element.tag, str):
        return ["#comment"]
    children = [each for child in element for each in (our_tree(child), child.tail)]
    return [element.tag, dict(element.attrib), *filter(None, [element.text, *children])]
