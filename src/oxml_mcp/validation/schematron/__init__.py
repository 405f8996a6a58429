"""ISO Schematron. Its XPath, and whatever XSLT it holds, runs on the XSLT processor.

source.py        reads the files, and resolves includes
expressions.py   translates tests, variables and messages, with what is in scope
loading.py       builds the model of one phase, which model.py defines
absent_names.py  a fast path: tests that are decided because a name does not occur
run.py           one document's validation
findings.py      a run's report
svrl.py          the standard report
compiled.py      rules that come as a stylesheet which writes SVRL
"""

from oxml_mcp.validation.schematron.rules import Rules

__all__ = ["Rules"]
