import sys
from pathlib import Path

import pytest

from tests.xslt.sheets import root, sheet, value

TEXT = '<xsl:output method="text"/>'


def writing(href):
    return root(f'<xsl:result-document href="{href}">part</xsl:result-document>', TEXT)


def test_files_and_stdin_are_transformed_with_text_parameters(oxml, save):
    save("s.xsl", value("r, $p", f'{TEXT}<xsl:param name="p"/>'))
    save("a.xml", "<r>a</r>"), save("b.xml", "<r>b</r>")
    assert oxml("xslt", "s.xsl", "a.xml", "b.xml", "-p", "p=1+1").out == "a 1+1b 1+1"
    assert oxml("xslt", "s.xsl", "-p", "p=x", stdin="<r>c</r>").out == "c x"


def test_without_a_source_the_initial_template_runs_and_messages_go_to_stderr(oxml, save):
    body = "<xsl:message>note</xsl:message><a>é</a>"
    save("s.xsl", sheet(f'<xsl:template name="xsl:initial-template">{body}</xsl:template>'))
    done = oxml("xslt", "s.xsl", "-s", "encoding=ISO-8859-1")
    assert done.stdout == b'<?xml version="1.0" encoding="ISO-8859-1"?><a>\xe9</a>\n'
    assert (done.returncode, done.err) == (0, "s.xsl: note\n")


def test_outputs_go_below_the_folder(oxml, save):
    save("s.xsl", writing("d/p.txt")), save("in/a.xml", "<r/>"), save("in/b.xml", "<r/>")
    assert "-o FOLDER/" in oxml("xslt", "s.xsl", "in/a.xml").err
    assert oxml("xslt", "s.xsl", "in", "-o", "out").returncode == 0
    assert sorted(path.as_posix() for path in Path("out").rglob("*.*")) == [
        "out/a/d/p.txt",
        "out/b/d/p.txt",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
@pytest.mark.parametrize("href", ["../x.txt", "%2e%2e/x.txt", "{ROOT}/x.txt", "up/x.txt", ".git/x"])
def test_nothing_is_written_outside_the_folder(oxml, save, tmp_path, href):
    save("s.xsl", writing(href.replace("{ROOT}", str(tmp_path)))), save("a.xml", "<r/>")
    Path("out").mkdir(), Path("out/up").symlink_to("..")
    assert "nothing was written" in oxml("xslt", "s.xsl", "a.xml", "-o", "out").err
    assert not Path("x.txt").exists() and [path.name for path in Path("out").iterdir()] == ["up"]


def test_an_input_is_never_replaced(oxml, save):
    save("s.xsl", value("1")), save("a.xml", "<r/>")
    assert "is an input" in oxml("xslt", "s.xsl", "a.xml", "-o", ".").err
    assert Path("a.xml").read_text() == "<r/>"


def test_any_module_is_imported_but_data_comes_from_the_own_folder(oxml, save):
    save("lib/m.xsl", value("doc-available('../s/own.xml'), doc-available('../data/d.xml')", TEXT))
    save("s/s.xsl", sheet('<xsl:import href="../lib/m.xsl"/>'))
    save("s/own.xml", "<a/>"), save("data/d.xml", "<a/>"), save("a.xml", "<r/>")
    assert oxml("xslt", "s/s.xsl", "a.xml").out == "true false"
    assert oxml("xslt", "s/s.xsl", "a.xml", "--resolve", "data").out == "true true"
