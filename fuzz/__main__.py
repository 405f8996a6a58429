"""Fuzzes call_tool with atheris. It goes on after a finding, and saves one input of each kind."""

from __future__ import annotations

import argparse
import json
import pkgutil
import resource
import sys
from importlib import import_module
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["oxml_mcp"]):
    import oxml_mcp

    # The engine imports much on first use, which would be too late to instrument it.
    for module in pkgutil.walk_packages(oxml_mcp.__path__, "oxml_mcp."):
        if not module.name.startswith("oxml_mcp.native."):
            import_module(module.name)

    from fuzz.findings import Findings
    from fuzz.mutation import mutate, new_call
    from oxml_mcp.limits import MIB
    from tests.case_files import load_cases

_LONGEST_INPUT = 16_000
_MEMORY = 3_072 * MIB


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the corpus and the findings")
    parser.add_argument("--seconds", type=int, default=1_200)
    options = parser.parse_args()
    corpus, found = options.folder / "corpus", options.folder / "findings"
    for folder in (corpus, found):
        folder.mkdir(parents=True, exist_ok=True)
    for number, case in enumerate(load_cases()):
        call = {"tool": case["tool"], "arguments": case["arguments"]}
        (corpus / f"seed-{number}").write_text(json.dumps(call))
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    findings = Findings(found)

    def try_input(data: bytes) -> None:
        if call := _decoded(data):
            findings.try_call(call)

    flags = {
        "max_total_time": options.seconds,
        "max_len": _LONGEST_INPUT,
        "len_control": 0,
        "rss_limit_mb": 0,
        "artifact_prefix": f"{found}/",
    }
    command = [sys.argv[0], str(corpus), *(f"-{flag}={value}" for flag, value in flags.items())]
    atheris.Setup(command, try_input, custom_mutator=_mutate)
    atheris.Fuzz()


def _mutate(data: bytes, longest: int, seed: int) -> bytes:
    random = Random(seed)
    call = _decoded(data) or new_call(random)
    call = mutate(call, random, lambda text: atheris.Mutate(text, len(text) + 16))
    mutated = json.dumps(call).encode()
    return mutated if len(mutated) <= longest else data


def _decoded(data: bytes) -> dict[str, object] | None:
    """libFuzzer also tries the empty input, and seeds cut to the longest length."""
    try:
        return json.loads(data)
    except ValueError:
        return None


main()
