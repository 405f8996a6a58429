"""Fills a folder with what `mcpb pack` makes an MCP Bundle of.

The bundle holds our wheel. The host's uv installs Python and the dependencies for its system.
"""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from oxml_mcp.tools import list_tools
from oxml_mcp.version import __version__

HERE = Path(__file__).parent
ROOT = HERE.parent


def stage(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    (wheel,) = folder.glob("*.whl")
    shutil.copy(HERE / "server.py", folder)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    manifest = json.loads((HERE / "manifest.json").read_text("utf-8")) | {
        "version": __version__,
        "description": project["description"],
        "license": project["license"],
        "tools": [{"name": tool["name"], "description": tool["title"]} for tool in list_tools()],
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2), "utf-8")
    # Not the project's own file, from which uv would also resolve the development tools.
    (folder / "pyproject.toml").write_text(
        f"""[project]
name = "oxml-mcp-bundle"
version = "{__version__}"
requires-python = "{project["requires-python"]}"
dependencies = ["oxml-mcp"]

[tool.uv.sources]
oxml-mcp = {{ path = "{wheel.name}" }}
""",
        "utf-8",
    )


if __name__ == "__main__":
    stage(Path(sys.argv[1]))
