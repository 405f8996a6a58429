import json
import shlex

import pytest

from tests.outside_data import REAL, needs_real

POM = """<project xmlns="urn:pom" xmlns:x="urn:extra">
  <dependency><artifactId>ant</artifactId></dependency>
  <dependency x:scope="test"><artifactId>junit</artifactId></dependency>
  <note xmlns="urn:notes">kept</note><plain xmlns="">bare</plain>
</project>"""


def test_values_come_one_a_line_and_unpaged(oxml):
    numbers = [str(number) for number in range(50_000)]
    long = "x" * 2_000_000
    done = oxml("query", "//n", stdin=f"<r><n>{'</n><n>'.join([*numbers, '', long])}</n></r>")
    assert (done.returncode, done.err) == (0, "")
    assert done.out.split("\n") == [*numbers, "", long, ""]


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["//dependency/artifactId"], "ant\njunit\n"),
        (["//dependency[@x:scope]/artifactId | //notes:note"], "junit\nkept\n"),
        (["string-join(//artifactId, '+')"], "ant+junit\n"),
        (["//x:note", "-n", "x=urn:notes"], "kept\n"),
        (["//note", "-n", "=urn:notes"], "kept\n"),
        (["//plain", "-n", "="], "bare\n"),
        (["//dependency[2]", "--output", "path"], "/project/dependency[2]\n"),
        (["--", "-count(//dependency)"], "-2\n"),
    ],
)
def test_the_documents_own_namespaces_are_bound_unless_overridden(oxml, save, arguments, printed):
    done = oxml("query", *arguments, save("pom.xml", POM))
    assert (done.returncode, done.out, done.err) == (0, printed, "")


def test_an_inner_default_namespace_is_bound_only_where_it_hides_nothing(oxml, save):
    save("soap.xml", '<s:Envelope xmlns:s="urn:s"><v xmlns="urn:v">payload</v></s:Envelope>')
    save("feed.xml", '<feed><v>plain</v><v xmlns="urn:v">embedded</v></feed>')
    assert oxml("query", "//v", "soap.xml", "feed.xml").out == "payload\nplain\n"


@needs_real
def test_a_real_pom_just_works(oxml):
    done = oxml("query", "//dependency/artifactId", REAL / "maven" / "pom.xml")
    assert done.out.split()[:2] == ["jsoup", "ant"]


def test_no_match_prints_nothing_and_the_hint_goes_to_stderr(oxml):
    done = oxml("query", "//artifactid", stdin=POM)
    assert (done.returncode, done.out) == (0, "")
    assert done.err.startswith("<stdin>: hint: ")
    assert "artifactId" in done.err


def test_values_can_be_told_apart_by_file_and_despite_line_breaks(oxml, save):
    save("a.xml", "<v>one\ntwo</v>")
    done = oxml("query", "-Hz", "/v", "a.xml", "-", stdin="<v>three</v>")
    assert done.out == "a.xml:one\ntwo\0<stdin>:three\0"


def test_json_is_the_tools_structured_result(oxml):
    done = oxml("query", "--json", "//artifactId", stdin=POM)
    assert json.loads(done.out) == {"count": 2, "values": ["ant", "junit"]}


def test_a_malformed_expression_is_a_usage_error_told_once(oxml, save):
    done = oxml("query", "//a[", save("a.xml", "<a/>"), "a.xml")
    assert (done.returncode, done.out) == (2, "")
    assert done.err.count("^") == 1


def test_a_prefix_that_one_file_lacks_does_not_stop_the_others(oxml, save):
    done = oxml("query", "//@x:scope", save("a.xml", "<a/>"), save("pom.xml", POM))
    assert (done.returncode, done.out) == (2, "test\n")
    assert "-n PREFIX=URI" in done.err


def test_a_document_gives_the_same_answer_however_it_is_saved(oxml, save):
    def declared(label, body="<r>\n<v>grün\n¥</v></r>"):
        return f'<?xml version="1.0" encoding="{label}"?>\n{body}'

    copies = [
        declared("UTF-8").encode(),
        declared("UTF-8").encode("utf-8-sig"),
        declared("UTF-8").replace("\n", "\r\n").encode(),
        declared("UTF-16").encode("utf-16"),
        declared("ISO-8859-1").encode("latin-1"),
        declared("GB18030").encode("gb18030"),
    ]
    paths = [save(f"{number}.xml", copy) for number, copy in enumerate(copies)]
    assert oxml("query", "//v", *paths).out == "grün\n¥\n" * len(copies)


@pytest.fixture
def reports(save):
    save("r/b.xml", '<s><t n="z" s="0.2"/></s>')
    save("r/a.xml", '<s><t n="x,y" s="10.1"/><t n="=1+1"/></s>')


@pytest.mark.parametrize("files", [["r"], ["r/*.xml"], ["r/b.xml", "r/a.xml", "r/b.xml"]])
def test_together_makes_one_context(oxml, reports, files):
    assert oxml("query", "--together", "sum(//@s)", *files).out == "10.3\n"


def test_together_goes_on_past_a_bad_file_and_says_so(oxml, save, reports):
    save("r/c.xml", "<s><t>")
    done = oxml("query", "--together", "--json", "//@s", "r")
    result = json.loads(done.out)
    assert (done.returncode, result["document_count"]) == (1, 2)
    assert (result["sources"], len(result["skipped"])) == (["r/a.xml", "r/b.xml"], 1)
    assert done.err.startswith("r/c.xml:1:")
    assert oxml("query", "--together", "count(//t)", "r/c.xml").out == ""


@pytest.mark.parametrize("how", [[], ["--together"], ["--jobs", "2"]])
def test_many_files_make_one_table(oxml, reports, how):
    done = oxml("query", "//t", "-c", "name=@n", "-c", "s=@s", *how, "r")
    rows = ["document,name,s", 'r/a.xml,"x,y",10.1', "r/a.xml,'=1+1,", "r/b.xml,z,0.2"]
    assert done.out.splitlines() == rows
    assert "1 cell(s) have an added '" in done.err


def test_json_lines_are_never_altered(oxml, reports):
    done = oxml("query", "//t ! map {'n': @n, 's': @s}", "--output", "jsonl", "r/a.xml")
    rows = [{"n": "x,y", "s": "10.1"}, {"n": "=1+1", "s": None}]
    assert list(map(json.loads, done.out.splitlines())) == rows


def test_jobs_keep_the_order_the_messages_and_the_status(oxml, save):
    for number in range(40):
        save(f"d/{number:02}.xml", f"<v>{number}</v>" if number % 9 else "<v>")
    alone, shared = (oxml("query", "-H", "/v", "d", "-j", jobs) for jobs in "13")
    assert (shared.out, shared.err, shared.returncode) == (alone.out, alone.err, 1)
    assert len(shared.out.splitlines()) == 35
    assert oxml("query", "/v[", "d", "-j", "2").err.count("XPath") == 1


def test_a_variable_is_text_that_also_compares_as_a_number(oxml, reports):
    variables = ["--var", "least=9", "--var", "name=x,y"]
    assert oxml("query", "//t[@s > $least and @n = $name]/@s", *variables, "r").out == "10.1\n"


def test_doc_reaches_only_what_the_command_was_given(oxml, reports):
    query = ["query", "doc('r/b.xml')//@n", "r/a.xml"]
    assert (oxml(*query).returncode, oxml(*query).out) == (2, "")
    assert oxml(*query, "--resolve", "r").out == "z\n"


@pytest.mark.parametrize(
    ("xml", "xpath"),
    [
        ('<r><p:v xmlns:p="urn:1">1</p:v><p:v xmlns:p="urn:2">2</p:v></r>', "//p:v"),
        ('<r xmlns="urn:1"><v>1</v><v xmlns="urn:2">2</v></r>', "//v"),
        ('<r xmlns="urn:1"><a><v>1</v><v>2</v></a></r>', "/r/v"),
    ],
)
def test_a_hint_gives_arguments_to_type(oxml, xml, xpath):
    suggested = shlex.split(oxml("query", xpath, stdin=xml).err.partition("Try: ")[2])
    done = oxml("query", *suggested, stdin=xml)
    assert (done.out, done.err) == ("1\n2\n", "")


@pytest.mark.parametrize(
    ("output", "printed"), [("text", '{"n":"1"}\n{"n":"2"}\n'), ("csv", "n\n1\n2\n")]
)
def test_maps_are_a_table_only_when_asked_in_one_pass_too(oxml, output, printed):
    large = f"<r><a>1</a>{('<b/>' + ' ' * 1000) * 2000}<a>2</a></r>"
    options = ["--max-document-mib", "1", "--output", output]
    assert oxml("query", "for $a in //a return map {'n': $a}", *options, stdin=large).out == printed


def test_together_reads_each_file_in_its_own_default_namespace(oxml, save):
    save("p/0.xml", '<svg xmlns="urn:svg"/>')
    save("p/a.xml", "<project><v>1</v><v>2</v></project>")
    save("p/b.xml", '<project xmlns="urn:4" xmlns:o="urn:5"><v>30</v><o:v>999</o:v></project>')
    save("p/c.xml", '<project xmlns="urn:5"><v>400</v><x xmlns="urn:x"><v>999</v></x></project>')
    done = oxml("query", "--together", "sum(//v)", "p")
    assert (done.out, done.err) == ("433\n", "")
    table = oxml("query", "--together", "/project", "-c", "v=v[last()]", "p").out
    assert table == "document,v\np/a.xml,2\np/b.xml,30\np/c.xml,400\n"
    assert oxml("query", "--together", "sum(//v)", "p/0.xml", "p/c.xml").out == "400\n"
    assert oxml("query", "--together", "sum(//v)", "-n", "=urn:4", "p").out == "30\n"


def test_together_counts_a_file_once_however_it_is_spelled(oxml, reports):
    assert oxml("query", "--together", "sum(//@s)", "r", "./r/a.xml").out == "10.3\n"


def test_columns_that_differ_by_file_share_one_header(oxml, save):
    save("a.xml", '<r x="1" y="2"/>')
    save("b.xml", '<r z="3" x="4"/>')
    done = oxml("query", "map:merge(/r/@* ! map {name(): .})", "--output", "csv", "*.xml")
    assert done.out == "document,x,y,z\na.xml,1,2,\nb.xml,4,,3\n"


@pytest.mark.parametrize("form", [["-H"], ["-c", "n=@n"], ["-c", "n=@n", "--output", "jsonl"]])
def test_a_long_answer_in_one_pass_is_printed_whole(oxml, save, form):
    save("a.xml", "<r>" + "".join(f'<a n="{n}">{n:>200}</a>' for n in range(10_000)) + "</r>")
    whole = oxml("query", "//a", *form, "a.xml").out
    assert oxml("query", "//a", *form, "--max-document-mib", "1", "a.xml").out == whole
    assert whole.count("\n") >= 10_000


@pytest.mark.parametrize(
    "form", [["/r", "-c", "n=@n", "-c", "m=@m"], ["map:merge(//@* ! map {name(): .})"]]
)
def test_csv_for_excel_has_its_delimiter_and_one_mark(oxml, save, form):
    save("a.xml", '<r n="1,5" m="a;b"/>')
    save("b.xml", '<r n="2" m="é"/>')
    done = oxml("query", *form, "--output", "csv", "--delimiter", ";", "--bom", "*.xml")
    assert done.out == '\ufeffdocument;n;m\na.xml;1,5;"a;b"\nb.xml;2;é\n'
    assert oxml("query", *form, "--output", "csv", "--delimiter", "tab", "b.xml").out.endswith(
        "2\té\n"
    )
    assert "are for CSV" in oxml("query", "/r", "--bom", "a.xml").err


def test_a_serialized_result_is_printed_in_the_encoding_that_it_declares(oxml):
    options = "declare option output:encoding 'ISO-8859-1'; declare option output:method 'text';"
    assert oxml("query", f"{options} /a", stdin="<a>é</a>").stdout == b"\xe9\n"
