"""What the common vocabularies say about white space: which elements hold prose, and which do not.

An element that is missing here is judged by the document alone. See `layout.py`.
"""

from __future__ import annotations

from oxml_mcp.lazy import Record


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Vocabulary(Record):
    """All names are local names."""

    #: Its namespaces begin with one of these.
    namespaces: tuple[str, ...] = ()
    #: What lies inside these belongs to it, in any namespace, if one of `signs` is there too.
    roots: frozenset[str] = frozenset()
    signs: frozenset[str] = frozenset()
    #: White space in these is text.
    prose: frozenset[str] = frozenset()
    #: White space in these and in their parents is text.
    inline: frozenset[str] = frozenset()
    #: These start a new line, even where they stand beside text.
    blocks: frozenset[str] = frozenset()
    #: Blocks that hold only elements, whatever those elements do elsewhere.
    containers: frozenset[str] = frozenset()
    #: Every element is a container.
    is_data: bool = False


#: HTML parsers take `<a/>` for a start tag, except for these, which have no end tag.
HTML_VOID = _names(
    """area base basefont br col embed frame hr img input isindex link meta param source track
    wbr"""
)
XHTML = Vocabulary(
    namespaces=("http://www.w3.org/1999/xhtml",),
    roots=_names("html"),
    prose=_names(
        "p h1 h2 h3 h4 h5 h6 pre title dt legend summary option textarea script style rt rb"
    ),
    inline=_names(
        """a abbr acronym audio b bdi bdo big br button canvas cite code data del dfn em embed font
        i iframe img input ins kbd label map mark math meter object output picture progress q ruby
        s samp select small span strike strong sub sup svg textarea time tt u var video wbr"""
    ),
    blocks=_names(
        """address article aside blockquote body caption center dd details div dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav p pre section td th"""
    ),
    containers=_names("html head ul ol dl menu table thead tbody tfoot tr colgroup hgroup"),
)
_DOCBOOK = Vocabulary(
    namespaces=("http://docbook.org/ns/docbook",),
    roots=_names(
        """set book part article chapter appendix preface section sect1 sect2 sect3 refentry
        reference glossary bibliography para"""
    ),
    signs=_names("para simpara"),
    prose=_names(
        """para simpara title subtitle titleabbrev bridgehead term glossterm member seg segtitle
        programlisting screen literallayout synopsis address attribution refpurpose refname
        refentrytitle primary secondary tertiary bibliomixed bibliomisc remark funcdef paramdef
        arg label lineannotation"""
    ),
    inline=_names(
        """abbrev acronym application citation citerefentry citetitle classname code command
        computeroutput constant emphasis envar filename firstterm footnote foreignphrase function
        guibutton guilabel guimenu guimenuitem inlineequation inlinemediaobject keycap keycombo
        link literal markup menuchoice methodname olink option parameter phrase prompt property
        quote replaceable subscript superscript symbol systemitem tag trademark type ulink uri
        userinput varname wordasword xref"""
    ),
    blocks=_names(
        """para simpara title programlisting screen literallayout synopsis entry td th
        simplelist"""
    ),
    containers=_names(
        """set book part article chapter appendix preface section sect1 sect2 sect3 sect4 sect5
        simplesect info bookinfo articleinfo refentry refmeta refnamediv refsect1 refsect2
        refsection refsynopsisdiv itemizedlist orderedlist variablelist varlistentry listitem
        procedure step table informaltable tgroup thead tbody tfoot row tr figure informalfigure
        example informalexample mediaobject imageobject note tip warning caution important
        blockquote sidebar formalpara abstract authorgroup glossary glossentry glossdef
        bibliography biblioentry"""
    ),
)
_JATS = Vocabulary(
    namespaces=("http://jats.nlm.nih.gov", "https://jats.nlm.nih.gov", "http://www.ncbi.nlm.nih"),
    roots=_names("article book book-part sec ref-list"),
    signs=_names("front body sec ref article-meta book-meta"),
    prose=_names(
        """p title article-title subtitle alt-title trans-title chapter-title journal-title label
        aff corresp source mixed-citation string-name string-date collab institution addr-line
        kwd subject term license-p copyright-statement funding-statement attrib preformat code
        verse-line comment meta-value product"""
    ),
    inline=_names(
        """bold italic underline overline strike monospace roman sans-serif sc sub sup xref
        ext-link named-content styled-content abbrev inline-formula inline-graphic break"""
    ),
    blocks=_names("p title td th preformat disp-formula"),
    containers=_names(
        """article sub-article front front-stub back body sec journal-meta article-meta book-meta
        title-group journal-title-group contrib-group contrib author-notes pub-date history
        permissions abstract kwd-group funding-group ack app app-group ref-list ref
        element-citation fig fig-group caption table-wrap table-wrap-foot table thead tbody tfoot
        tr list list-item def-list def-item disp-quote boxed-text supplementary-material
        fn-group"""
    ),
)
_TEI = Vocabulary(
    namespaces=("http://www.tei-c.org/ns/",),
    roots=_names("TEI TEI.2 teiCorpus"),
    prose=_names(
        """p ab l head title s cl phr u speaker stage label byline dateline salute signed trailer
        docTitle titlePart bibl author editor persName placeName orgName name addrLine desc def
        orth line"""
    ),
    inline=_names(
        """hi emph foreign term gloss mentioned soCalled w c pc m g seg rs ref abbr expan ex sic
        corr orig reg add del unclear supplied choice subst app num measure"""
    ),
    blocks=_names("p ab l head item cell"),
    containers=_names(
        """TEI TEI.2 teiCorpus teiHeader fileDesc titleStmt publicationStmt sourceDesc encodingDesc
        profileDesc revisionDesc text front body back group div div1 div2 div3 div4 lg sp list
        listBibl listPerson biblStruct table row figure"""
    ),
)
_SVG = Vocabulary(
    namespaces=("http://www.w3.org/2000/svg",),
    roots=_names("svg"),
    prose=_names("text title desc flowPara flowSpan style script"),
    inline=_names("tspan textPath tref"),
    containers=_names("g defs symbol clipPath mask pattern marker switch"),
)
_XLIFF = Vocabulary(
    namespaces=("urn:oasis:names:tc:xliff:document:",),
    roots=_names("xliff trans-unit"),
    prose=_names("source target seg-source note"),
    inline=_names("g x bx ex bpt ept ph it mrk pc sc ec sm em cp"),
    containers=_names("xliff file header body group trans-unit alt-trans unit segment ignorable"),
)
_ANDROID_STRINGS = Vocabulary(
    roots=_names("resources string-array plurals"),
    signs=_names("string string-array plurals"),
    prose=_names("string"),
    inline=_names("a annotation b big br cite dfn em font i s small span strike sub sup tt u"),
    containers=_names("resources string-array plurals array"),
)
_DITA = Vocabulary(
    roots=_names("topic concept task reference"),
    signs=_names("body conbody taskbody refbody"),
    prose=_names("p title shortdesc cmd dt pre codeblock lines"),
    inline=_names(
        "b i u tt sub sup ph codeph keyword term xref q uicontrol filepath varname userinput"
    ),
    blocks=_names("p title li dd entry note section codeblock"),
    containers=_names(
        "topic concept task reference body conbody taskbody refbody steps step ul ol dl table row"
    ),
)
_OPEN_DOCUMENT_TEXT = Vocabulary(
    namespaces=("urn:oasis:names:tc:opendocument:xmlns:text:",), prose=_names("p h")
)
_DATA = Vocabulary(
    namespaces=(
        "http://schemas.openxmlformats.org/",
        "http://purl.oclc.org/ooxml/",
        "http://schemas.microsoft.com/office/word/",
    ),
    roots=_names("plist methodCall methodResponse"),
    is_data=True,
)

VOCABULARIES = (
    *(XHTML, _DOCBOOK, _JATS, _TEI, _SVG, _XLIFF, _ANDROID_STRINGS, _DITA),
    *(_OPEN_DOCUMENT_TEXT, _DATA),
)

#: For fragments and unknown vocabularies: the names that mean the same wherever they occur.
ANY = Vocabulary(
    prose=_names("p para simpara"),
    inline=_names("em emphasis strong tspan"),
    blocks=_names("p para simpara"),
)
#: Data uses these names too, so it takes a parent of the first set with a child of the second.
LIKELY_PROSE = _names(
    """h1 h2 h3 h4 h5 h6 li dt dd td th div span pre blockquote body caption title subtitle heading
    head label text string source target seg paragraph line l s sentence description summary"""
)
LIKELY_INLINE = _names(
    "a b i u br span sub sup small italic bold underline hi literal xref g ph mrk w"
)
#: Two of these together, with no other sibling, are formatted words.
TYPEFACES = _names("b i u bold italic underline")
