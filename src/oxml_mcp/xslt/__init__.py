"""XSLT 1.0 to 3.0, as a client of the XPath compiler.

    modules -> declarations -> scope and instructions -> XPath's syntax tree -> closures

source.py, elements.py   the elements as written, and the table that they are checked against
modules.py, statics.py   includes, imports, `use-when` and static variables
declarations.py          fills the `Program`, with bodies.py, formats.py and whitespace.py
scope.py, instructions/  translate sequence constructors
patterns.py, templates.py  match nodes, and choose among template rules
functions/               what XSLT and EXSLT add to XPath
transformation.py        the state of one run, with the files that it reads in reading.py
stylesheet.py            the entry point, which hosts import only when they need it
"""
