import os
import subprocess
import sys

from tests.outside_data import ROOT


def exchanges(script):
    """Each question that the example prints, with the marked lines of its answer."""
    output = subprocess.run(
        [sys.executable, ROOT / "examples" / script],
        capture_output=True,
        check=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONUTF8": "1"},
    ).stdout
    blocks = [block.splitlines() for block in output.split("\n# ")[1:]]
    return {lines[0]: "\n".join(x for x in lines if x.startswith(("> ", "! "))) for lines in blocks}


def test_the_demo_gets_the_right_answers():
    answers = exchanges("demo.py")
    slowest = answers["Which test classes are slowest, over all the reports?"]
    assert slowest == "> class,seconds\n> Checkout,12.75\n> Search,2.95\n> Basket,0.3"
    assert (
        "> browser.xml,suggests as you type," in answers["Which tests failed, and in which report?"]
    )
    assert answers["Which orders were placed in 2026?"] == "> A-101\n> A-102"
    assert answers["What is it all worth?"] == "> 156.25"
    assert "/orders/order[3]/line[1]/@quantity" in answers["Is it valid?"]
    assert ">   <missing>twine</missing>" in answers["Indent it."]


def test_each_error_names_its_cause():
    answers = exchanges("errors.py")
    assert answers.pop("No error, but a hint").startswith("> 0\n> Hint:")
    causes = [
        *("<item>", "column", "urn:garden", "&part;", "/n", "types.xsd", "a b", "`xpath`"),
        *("`indent`", "`namespaces`", "xml_query", "path", "again", "256", "--timeout"),
    ]
    for answer, cause in zip(answers.values(), causes, strict=True):
        assert answer.startswith("! ")
        assert cause in answer


def test_a_corpus_runs_on_a_local_dask_cluster(tmp_path):
    output = subprocess.run(
        [sys.executable, ROOT / "examples/dask_totals.py", ROOT / "examples/reports"],
        capture_output=True,
        check=True,
        text=True,
        env={**os.environ, "DASK_TEMPORARY_DIRECTORY": str(tmp_path)},
    ).stdout
    assert output == "Checkout 12.75\nSearch 2.95\nBasket 0.30\n"
