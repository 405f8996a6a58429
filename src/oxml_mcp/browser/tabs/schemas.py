"""What each of the schema files is, by its content, and which of them to start from."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from oxml_mcp.browser.workspace import PageFile, PlacedError, Workspace
from oxml_mcp.document.nodes import is_element, join_name, split_name
from oxml_mcp.operations import Json

_DECLARATIONS = re.compile(
    r"\ufeff?(?:\s++|<!--.*?-->|<\?.*?\?>)*+(?:<!(?:ELEMENT|ATTLIST|ENTITY|NOTATION|\[)|%)",
    re.DOTALL,
)
_XSD_ROOTS = (
    "{http://www.w3.org/2001/XMLSchema}schema",
    "{http://schemas.xmlsoap.org/wsdl/}definitions",
)


@dataclass
class SchemaFiles:
    """Names. The files that are in no list can still be included by one that is."""

    #: The likeliest main schema first.
    xsds: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    dtds: list[str] = field(default_factory=list)
    phases: list[str] = field(default_factory=list)
    #: Of the schemas and rule sets that are not well-formed.
    errors: list[PlacedError] = field(default_factory=list)


def schema_choices(workspace: Workspace) -> Json:
    files = classify(workspace)
    return {"xsds": files.xsds, "phases": files.phases}


def classify(workspace: Workspace) -> SchemaFiles:
    found = SchemaFiles()
    roots = {file.document.root.tag for file in workspace.scope if file.document}
    referred_to: set[str] = set()
    declares_root: set[str] = set()
    for file in workspace.group("schemas"):
        if (root := _root(file, workspace, found)) is None:
            continue
        children = list(filter(is_element, root))
        uri, local = split_name(root.tag)
        if local == "schema" and "schematron" in uri:
            found.rules.append(file.name)
            phases = (each.get("id", "") for each in children if each.tag == f"{{{uri}}}phase")
            found.phases += (phase for phase in phases if phase not in found.phases)
            locations = [each.get("href", "") for each in root.iter(f"{{{uri}}}include")]
        elif root.tag in _XSD_ROOTS or file.name.lower().endswith((".xsd", ".wsdl")):
            found.xsds.append(file.name)
            namespace = root.get("targetNamespace", "")
            if any(join_name(namespace, each.get("name", "")) in roots for each in children):
                declares_root.add(file.name)
            locations = [each.get("schemaLocation", "") for each in children]
        else:
            continue
        referred_to.update({_base_name(each) for each in locations} - {_base_name(file.name)})
    # Of equals the last is taken, since it was added last.
    found.xsds.sort(key=lambda name: (_base_name(name) not in referred_to, name in declares_root))
    found.xsds.reverse()
    found.rules = [name for name in found.rules if _base_name(name) not in referred_to]
    return found


def _root(file: PageFile, workspace: Workspace, found: SchemaFiles) -> Element | None:
    """None for a file that is no XML document, after noting in `found` what it is."""
    name = file.name.lower()
    if not file.text.strip() or name.endswith((".mod", ".ent")):
        return None
    if name.endswith(".dtd") or _DECLARATIONS.match(file.text):
        found.dtds.append(file.name)
        return None
    try:
        return workspace.parse(file).root
    except PlacedError as error:
        if name.endswith((".xsd", ".wsdl", ".sch")) or "schematron" in file.text:
            found.errors.append(error)
            found.xsds += [] if name.endswith(".sch") else [file.name]
        return None


def _base_name(location: str) -> str:
    return re.split(r"[/\\]", location)[-1]
