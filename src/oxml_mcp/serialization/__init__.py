"""Writes trees as XML, XHTML, HTML or text (XSLT and XQuery Serialization 3.1).

The JSON and adaptive methods write XPath's values, so they are in `xpath/functions/serializing.py`,
which calls this package for each node.
"""
