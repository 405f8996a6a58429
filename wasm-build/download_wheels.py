"""download_wheels.py FOLDER: fetches micropip, and the project's dependencies under Pyodide."""

import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

MICROPIP = "micropip==0.11.1"


def main(folder: Path) -> None:
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [
        f"{requirement.name}{requirement.specifier}"
        for requirement in map(Requirement, project["dependencies"])
        if not requirement.marker or requirement.marker.evaluate({"sys_platform": "emscripten"})
    ]
    for stale in folder.glob("*.whl"):
        stale.unlink()
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", str(folder)]
    pure_python = ["--only-binary", ":all:", "--platform", "any", "--python-version", "3.14"]
    subprocess.run([*download, *pure_python, MICROPIP, *wanted], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
