"""Runs inside Pyodide, for the tests beside it and for the benchmark."""

import json
import pkgutil
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import oxml_mcp
from oxml_mcp.limits import EDGE
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool, error_result, list_tools
from tests.case_files import load_cases
from tests.safety.checks import CHECKS
from tests.safety.isolation import breaches, call_listed, file_bases

# With "" there, a late import lists the current folder, which is the one with the secrets.
sys.path[:] = filter(None, sys.path)


def platform():
    return sys.platform


def tools():
    return list_tools()


def case_results():
    return [call_tool(case["tool"], case["arguments"]) for case in load_cases()]


def packages_after(tool, arguments):
    assert not call_tool(tool, arguments)["isError"]
    return sorted({name.partition(".")[0] for name in sys.modules})


def import_every_module():
    modules = pkgutil.walk_packages(oxml_mcp.__path__, "oxml_mcp.")
    return {module.name: import_module(module.name).__file__ for module in modules}


def check_bad_input(name):
    CHECKS[name](EDGE)
    return "passed"


def file_breaches():
    with tempfile.TemporaryDirectory() as folder:
        inline = [breaches(folder, base) for base in file_bases(folder)]
        return [*inline, breaches(folder, "", call_listed)]


def url_breaches(base):
    with tempfile.TemporaryDirectory() as folder:
        return breaches(folder, base)


def detected_reads():
    """What is detected of a tool that does read."""

    def careless_call(tool, arguments):
        with open("secret.txt") as file:
            return error_result(file.read())

    with tempfile.TemporaryDirectory() as folder:
        return breaches(folder, "", careless_call)["external entity, check"]


def seconds_for(tool, arguments):
    before = time.perf_counter()
    assert not call_tool(tool, arguments)["isError"]
    return time.perf_counter() - before


def seconds_for_carried(name):
    return seconds_for(*json.loads((Path(__file__).parents[2] / name).read_bytes()))


def query_file(name, hexadecimal, xpath):
    store = MemoryStore({name: bytes.fromhex(hexadecimal)})
    result = call_tool("xml_query", {"document": name, "xpath": xpath}, Host(documents=store))
    return result["content"][0]["text"].partition("\n")[0]
