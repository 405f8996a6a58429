"""Which of several dropped schema files to validate against."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from oxml_mcp.browser.kept import Kept
from oxml_mcp.document import parse
from oxml_mcp.document.nodes import join_name
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import BROWSER


def main_schema(kept: Kept, schemas: Mapping[str, str]) -> str:
    """One that no other refers to, then one that declares the document's root, then the last."""
    referred_to: set[str] = set()
    declares_root: set[str] = set()
    for name, text in schemas.items():
        with suppress(OxmlError):  # validation says what is wrong with it
            schema = parse(text, BROWSER).root
            namespace = schema.get("targetNamespace", "")
            for child in schema:
                referred_to.add(re.split(r"[/\\]", child.get("schemaLocation", ""))[-1])
                tag = join_name(namespace, child.get("name", ""))
                if kept.document and tag == kept.document.root.tag:
                    declares_root.add(name)
    return min(
        reversed(list(schemas)), key=lambda name: (name in referred_to, name not in declares_root)
    )
