"""What each of the schema files is, by its content, and which of them to start from."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from oxml_mcp.browser.workspace import MissingInput, PageFile, PlacedError, Workspace
from oxml_mcp.document.nodes import XSLT_NAMESPACE, is_element, join_name, split_name
from oxml_mcp.operations import Json

SVRL = "http://purl.oclc.org/dsdl/svrl"
_DECLARATIONS = re.compile(
    r"\ufeff?(?:\s++|<!--.*?-->|<\?.*?\?>)*+(?:<!(?:ELEMENT|ATTLIST|ENTITY|NOTATION|\[)|%)",
    re.DOTALL,
)
_XSD_ROOTS = (
    "{http://www.w3.org/2001/XMLSchema}schema",
    "{http://schemas.xmlsoap.org/wsdl/}definitions",
)
_RELAX_NG = "http://relaxng.org/ns/structure/1.0"
_BY_EXTENSION = {
    "xsd": "xsd",
    "wsdl": "xsd",
    "rng": "relaxng",
    "rnc": "relaxng",
    "sch": "rules",
    "dtd": "dtd",
}
_REFERENCE = re.compile(
    r"""(?:(?:schemaLocation|href)\s*+=|\b(?:include|external|SYSTEM|PUBLIC\s++"[^"]*+"))"""
    r"""\s*+["']([^"'#]++)"""
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_ASSERTION = re.compile(r"[\s<\[][\w.-]+:rule\s+(?:\[\s*)?[^>]*context\s*=")
_MOST_NAMED = 3


class SchemaFiles:
    """A file in no recognised schema language can still be included by a schema."""

    def __init__(self, workspace: Workspace, for_documents: bool = True) -> None:
        self._workspace = workspace
        self._roots = {f.document.root.tag for f in workspace.scope if f.document and for_documents}
        #: Names, by "xsd", "relaxng", "rules" and "dtd".
        self.languages: dict[str, list[str]] = {name: [] for name in _BY_EXTENSION.values()}
        self.phases: list[str] = []
        #: Of the schemas and rule sets that are not well-formed.
        self.errors: list[PlacedError] = []
        #: Those that declare the root element of a document.
        self.fitting: set[str] = set()
        files = [file for file in workspace.group("schemas") if file.text.strip()]
        for file in files:
            if language := self._classify(file):
                self.languages[language].append(file.name)
        self._references = {file.name: references_in(file) for file in files}

    def tops(self, language: str) -> list[str]:
        """Those that no other file includes."""
        included = set[str]().union(*self._references.values())
        names = self.languages[language]
        return [name for name in names if base_name(name) not in included]

    def likeliest(self, language: str) -> list[str]:
        """The main schema, or several that fit equally well. The order of opening plays no part."""
        tops, leading = self.tops(language), self._leading_to_a_root()
        ranks = {
            name: (name in leading, name in tops, name in self.fitting)
            for name in self.languages[language]
        }
        return sorted(name for name, rank in ranks.items() if rank == max(ranks.values()))

    def mains(self, choice: str, languages: tuple[str, ...]) -> dict[str, str]:
        """The main schema in each language that has one. Raises MissingInput to avoid a guess."""
        if choice == "none":
            return {}
        chosen = {each: choice for each in languages if choice in self.languages[each]}
        if choice != "auto" and not chosen:
            raise MissingInput(
                f"{choice} is empty, gone or of no use here. Choose the main schema."
            )
        picks = {each: self.likeliest(each) for each in languages}
        if not chosen and (tied := next((names for names in picks.values() if names[1:]), None)):
            raise MissingInput(f"Choose the main schema. It could be {some_of(tied, 'or')}.")
        return {each: names[0] for each, names in picks.items() if len(names) == 1} | chosen

    def has_rules(self, name: str) -> bool:
        """Whether an XSD or a grammar has Schematron embedded in it."""
        text = self._workspace.files["schemas", name].text
        return "schematron" in text and bool(_ASSERTION.search(text))

    def _leading_to_a_root(self) -> set[str]:
        leading, fresh = set[str](), self.fitting
        while fresh:
            leading |= fresh
            names = set(map(base_name, fresh))
            fresh = {name for name, to in self._references.items() if to & names} - leading
        return leading

    def _classify(self, file: PageFile) -> str | None:
        extension = file.name.rpartition(".")[2].lower()
        named = _BY_EXTENSION.get(extension)
        if extension in ("mod", "ent"):
            return None
        if _DECLARATIONS.match(file.text) or (named == "dtd" and "<!ELEMENT" in file.text):
            self._note_roots(file, r"<!ELEMENT\s+(?:[\w.-]+:)?{}\s")
            return "dtd"
        if extension == "rnc" and not file.text.lstrip().startswith("<"):
            self._note_roots(file, r"\belement\s+(?:[\w.-]+:)?{}\s*\{{")
            return named
        try:
            root = self._workspace.parse(file).root
        except PlacedError as error:
            if named != "dtd" and (named or "schematron" in file.text or SVRL in file.text):
                self.errors.append(error)
            return named
        return self._classify_tree(file, root) or named

    def _classify_tree(self, file: PageFile, root: Element) -> str | None:
        uri, local = split_name(root.tag)
        children = list(filter(is_element, root))
        if local == "schema" and "schematron" in uri:
            phases = (each.get("id", "") for each in children if each.tag == f"{{{uri}}}phase")
            self.phases += (phase for phase in phases if phase not in self.phases)
            return "rules"
        if uri == _RELAX_NG:
            self._note_roots(file, r"""element\s+name\s*=\s*["'](?:[\w.-]+:)?{}["']""")
            return "relaxng"
        if root.tag in _XSD_ROOTS:
            namespace = root.get("targetNamespace", "")
            elements = (each for each in children if each.tag.endswith("}element"))
            if any(join_name(namespace, each.get("name", "")) in self._roots for each in elements):
                self.fitting.add(file.name)
            return "xsd"
        return "rules" if uri == XSLT_NAMESPACE and SVRL in file.text else None

    def _note_roots(self, file: PageFile, declaration: str) -> None:
        names = (re.escape(split_name(tag)[1]) for tag in self._roots)
        if any(re.search(declaration.format(name), file.text) for name in names):
            self.fitting.add(file.name)


def schema_choices(workspace: Workspace, for_documents: bool) -> Json:
    files = SchemaFiles(workspace, for_documents)
    languages = ("xsd", "relaxng") if for_documents else ("xsd",)
    picks = [names for names in map(files.likeliest, languages) if names]
    is_certain = picks and not any(names[1:] for names in picks)
    auto = f"Auto: {', '.join(names[0] for names in picks)}" if is_certain else "Auto"
    mains = (name for language in languages for name in files.languages[language])
    return {
        "main": [["auto", auto], ["none", "None"], *menu_of(sorted(mains))],
        "phase": [["", "Default"], *menu_of(files.phases)],
        "dtd": [["auto", "Auto"], ["yes", "Yes"], ["no", "No"], *menu_of(files.languages["dtd"])],
    }


def references_in(file: PageFile) -> set[str]:
    """The file names that it includes or imports, but not its own."""
    if file.references is None:
        found = _REFERENCE.findall(_COMMENT.sub("", file.text))
        file.references = set(map(base_name, found)) - {base_name(file.name)}
    return file.references


def menu_of(names: list[str]) -> Iterator[list[str]]:
    return ([name, name] for name in names)


def some_of(names: list[str], conjunction: str = "and") -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def base_name(location: str) -> str:
    return re.split(r"[/\\]", location)[-1]
