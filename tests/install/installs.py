"""Each way to install, with its own tool and real dependencies. Run by `make test-install`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.outside_data import ROOT
from tests.servers import blocking

BUNDLE = ROOT / "dist/oxml-mcp.mcpb"
PATIENCE = 900  # seconds, for downloads
# What a desktop host does with the manifest and the user's settings.
LAUNCH = """
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
const given = { ...JSON.parse(process.argv[1]), systemDirs: {}, pathSeparator: "/" };
console.log(JSON.stringify(await getMcpConfigForManifest(given)));
"""


def attempt(*command, **settings):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **settings)


def run(*command, **settings):
    finished = attempt(*command, **settings)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle") / "with a space"
    run("mcpb", "unpack", BUNDLE, folder)
    return folder


def bundled_server(folder, **settings):
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    given = json.dumps({"manifest": manifest, "extensionPath": str(folder), "userConfig": settings})
    script = ("node", "--input-type=module", "--eval", LAUNCH, given)
    config = json.loads(run(*script, cwd=ROOT / "build/install"))
    server = StdioServerParameters(**config, env=dict(os.environ), cwd=folder.parent)
    return blocking(Client(server, read_timeout_seconds=PATIENCE))


@pytest.mark.parametrize("saves", [False, True])
def test_the_bundle(unpacked, tmp_path, saves):
    folders = [tmp_path / name for name in ("my orders", "more", "out")]
    for folder in folders:
        folder.mkdir()
    for number, folder in enumerate(folders[:2]):
        (folder / f"{number}.xml").write_text(f"<n>{number + 2}</n>")
    settings = {"save_to": str(folders[2])} if saves else {}
    with bundled_server(unpacked, documents=list(map(str, folders[:2])), **settings) as ask:
        tools = {tool["name"]: tool["inputSchema"] for tool in ask("list_tools")["tools"]}
        assert ("save_as" in tools["xml_query"]["properties"]) == saves
        question = {"documents": "**/*.xml", "xpath": "sum(/n)"}
        assert ask("call_tool", "xml_query", question)["structuredContent"]["values"] == ["5"]
        if saves:
            assert not ask("call_tool", "xml_query", {**question, "save_as": "sum.txt"})["isError"]
            assert (folders[2] / "sum.txt").read_text().strip() == "5"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readme_example_outside_the_checkout(source, unpacked, tmp_path):
    package = next(unpacked.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", tmp_path / "environment")
    programs = tmp_path / "environment/bin"
    run(programs / "pip", "install", package)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    # The README shows the demonstration's call, and then its answer.
    answer = (ROOT / "README.md").read_text("utf-8").split("```text\n")[1].partition("```")[0]
    shown = run(programs / "python", "examples/demo.py", cwd=tmp_path)
    assert answer in shown.replace("\n> ", "\n")
    # These need the libraries that are imported on first use.
    (tmp_path / "page.html").write_text("<p>one<p>two")
    count = run(programs / "oxml-mcp", "query", "count(//p)", "page.html", cwd=tmp_path)
    assert count == "2\n"
    run(programs / "python", "-c", "import openpyxl, pypdf", cwd=tmp_path)


def test_the_hooks(tmp_path):
    hooks = [
        {"id": "oxml-check"},
        {"id": "oxml-format"},
        {"id": "oxml-validate", "args": ["--relaxng", "r.rnc"], "files": "^data/"},
    ]
    revision = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    config = {"repos": [{"repo": ROOT.as_uri(), "rev": revision, "hooks": hooks}]}
    (project := tmp_path / "project").mkdir()
    (project / "data").mkdir()
    (project / ".pre-commit-config.yaml").write_text(json.dumps(config))
    (project / "r.rnc").write_text("element r { element n { xsd:int } }")
    run("git", "init", cwd=project)
    document = project / "data/a [1].xml"

    def passes(hook, text):
        document.write_text(text)
        run("git", "add", ".", cwd=project)
        environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "home")}
        finished = attempt("pre-commit", "run", "--all-files", hook, cwd=project, env=environment)
        assert ("Passed", "Failed")[finished.returncode] in finished.stdout, finished.stdout
        return not finished.returncode

    assert passes("oxml-check", "<r/>")
    assert not passes("oxml-check", "<r>")
    assert passes("oxml-validate", "<r><n>1</n></r>")
    assert not passes("oxml-validate", "<r><n>one</n></r>")
    assert not passes("oxml-format", "<r><n>1</n></r>\n")
    assert document.read_text() == "<r>\n  <n>1</n>\n</r>\n"
    assert passes("oxml-format", document.read_text())


def test_the_dockerfile():
    run("hadolint", ROOT / "Dockerfile")
    lines = dict(
        line.split(" ", 1) for line in (ROOT / "Dockerfile").read_text().splitlines() if line
    )
    program, *flags = json.loads(lines["ENTRYPOINT"])
    environment = {**os.environ, "OXML_MCP_TOKEN": ""}
    refusal = attempt(Path(sys.executable).with_name(program), *flags, env=environment)
    assert (refusal.returncode, "OXML_MCP_TOKEN" in refusal.stderr) == (2, True)
