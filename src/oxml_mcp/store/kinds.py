"""What a file's name says of its content, so that a folder is listed without opening its files."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from oxml_mcp.lazy import regex


class Kind(Enum):
    XML = auto()
    #: A DTD, or another schema or module that is not written in XML. It is no document.
    DTD = auto()
    ZIP = auto()
    HTML = auto()
    PDF = auto()
    #: CSV or JSON, which may hold anything. It is listed only if the operator says so.
    DATA = auto()
    #: An editor's or a tool's copy of another file, or a lock file.
    BACKUP = auto()
    #: Never opened to be listed. It can still be read by its name, if it begins as XML.
    OTHER = auto()
    #: Only its first bytes can tell.
    UNKNOWN = auto()


CONTAINERS = (Kind.ZIP, Kind.PDF)
MEMBER_SEPARATOR = "!/"
_COMPRESSED_EXTENSIONS = ("gz", "bz2", "xz")

_EXTENSIONS = {
    Kind.XML: """
        xml xsd xsl xslt wsdl sch rng rdf owl rss atom opml svg svgz xhtml xlf xliff tmx tbx pom
        csproj vbproj fsproj vcxproj props targets nuspec resx xaml fxml storyboard xib iml gpx kml
        gml osm tcx xbrl dita ditamap nxml opf ncx rels bpmn dmn graphml musicxml fodt fods trx jmx
        xmp xmi wxs
        """,
    Kind.DTD: "dtd mod ent rnc xq xql xqm xqy xquery",
    Kind.ZIP: """
        zip docx docm dotx xlsx xlsm xltx pptx pptm potx vsdx odt ods odp odg ott epub jar war ear
        aar nupkg vsix kmz mxl idml 3mf xps
        """,
    Kind.HTML: "html htm",
    Kind.PDF: "pdf",
    Kind.DATA: "csv tsv json jsonl",
    Kind.OTHER: """
        png jpg jpeg gif webp bmp ico tif tiff heic avif psd raw dng mp3 m4a wav flac ogg aac mp4
        m4v mov avi mkv webm ppt ttf otf woff woff2 eot tar tgz 7z rar zst iso dmg deb rpm msi
        exe dll so dylib o a lib bin class dex apk pyc whl wasm db sqlite parquet npy pkl
        yaml yml toml md rst css scss js mjs cjs jsx tsx py java kt kts scala gradle c h cc
        cpp hpp cs go rs rb php swift sh bat ps1 sql lock
        """,
}
_KINDS = {extension: kind for kind, text in _EXTENSIONS.items() for extension in text.split()}
_COMPANION_PREFIXES = ("~$", ".#", "._")  # the locks of Office and Emacs, and macOS's metadata
_BACKUP = regex(
    r"""\#.*\# | .*~ | .*\.\w+-e | .*\.\w+\.r\d+  # Emacs, editors, BSD sed, Subversion
    | .*\.(?:\w+[-_])?
        (?:bak|bck|bkp?|\w*backup|ori|orig|original|old|prev|copy|rej|saved?|te?mp|sw[op]|mine|lck
        |dpkg-\w+|rpm(?:new|orig|save))(?:[-_.]?\d[-_.:\dT]*)?""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


@lru_cache(64)  # each layer asks about a name in turn
def kind_of(name: str) -> Kind:
    """A compressed file is taken for XML, unless the name inside says otherwise."""
    file = name.rpartition("/")[2]
    if file.startswith(_COMPANION_PREFIXES):
        return Kind.BACKUP
    stem, dot, extension = file.rpartition(".")
    extension = extension.lower() if dot else ""
    if extension in _COMPRESSED_EXTENSIONS:
        inner = kind_of(stem)
        return Kind.XML if inner in (Kind.UNKNOWN, Kind.ZIP) else inner
    kind = _KINDS.get(extension)
    if kind is None:
        return Kind.BACKUP if _BACKUP.fullmatch(file) else Kind.UNKNOWN
    return Kind.OTHER if file == "go.mod" else kind  # Go's module file is no DTD module


def has_compressed_extension(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _COMPRESSED_EXTENSIONS
