"""ISO Schematron, run directly on our XPath engine.

source.py        reads the files, and carries out includes
expressions.py   compiles XPath with the variables and parameters in scope
loading.py       builds the model of one phase, which model.py defines
instructions.py  the XSLT instructions of functions, variables and messages
functions.py     key(), document() and the other functions of XSLT
matching.py      rule contexts, which are XSLT patterns
absent_names.py  a fast path: tests that are decided because a name does not occur
run.py           one document's validation
svrl.py          the standard report
"""

from oxml_mcp.validation.schematron.rules import Rules

__all__ = ["Rules"]
