"""Runs the edit engine on one text."""

from oxml_mcp.document import parse
from oxml_mcp.document.decoding import decode_file
from oxml_mcp.edit import Draft
from oxml_mcp.edit.editor import Editor
from oxml_mcp.limits import NATIVE


def edited(source, *edits, namespaces=None, name="a.xml", resolver=None):
    """The draft after the edits. `source` is a text, or a file's bytes."""
    saved = decode_file(source) if isinstance(source, bytes) else None
    draft = Draft(parse(saved.text if saved else source, resolver=resolver), name, saved)
    Editor([draft], namespaces or {}, NATIVE, resolver=resolver).apply(edits)
    return draft
