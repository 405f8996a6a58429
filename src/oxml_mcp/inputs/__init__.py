"""Inputs that are not well-formed XML: HTML, tables, PDF attachments and damaged XML.

Each library is imported only when its kind of input is read.
"""
