"""Runs inside Pyodide, for the tests beside it."""

import pkgutil
import sys
from importlib import import_module

import oxml_mcp
from oxml_mcp.tools import call_tool, list_tools
from tests.case_files import load_cases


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
