"""Small files of each kind, made here."""

import io
import zipfile

import openpyxl
import pypdf

from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"

#: Four exports, each with the one blemish that its program leaves.
EXPORTS = {
    "sms.xml": """<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<smses count="2">
  <sms address="+15550100" body="On my way &#55357;&#56832;" />
  <sms address="+15550101" body="ok" />
</smses>
""",
    "export.xml": """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE HealthData [
<!-- HealthKit Export Version: 12 -->
<!ELEMENT HealthData (Record*)>
<!ATTLIST HealthData
  locale CDATA #REQUIRED
<!ELEMENT Record EMPTY>
<!ATTLIST Record type CDATA #REQUIRED
>
  device CDATA #IMPLIED
]>
<HealthData locale="en_US">
 <Record type="StepCount" value="120"/>
 <Record type="HeartRate" value="61"/>
 <Record type="StepCount" value="380"/>
</HealthData>
""",
    "blog.xml": """
<?xml version="1.0" encoding="UTF-8" ?>
<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<item><title>Caf&eacute;s &amp; bars</title>
<content:encoded><![CDATA[<p>Pasted\x03 text & more&nbsp;</p>]]></content:encoded></item>
</channel></rss>
""",
    "patents.xml": "".join(
        f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v47-2022-02-17.dtd" [ ]>
<us-patent-grant><invention-title>{title}</invention-title></us-patent-grant>
"""
        for title in ("Hinge", "Valve", "Lamp")
    ),
}


def workbook(sheets, formats=(), epoch=None):
    """`sheets` has each name with its rows, and `formats` a cell with its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.epoch = epoch or book.epoch
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell, code in dict(formats).items():
        book.worksheets[0][cell].number_format = code
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def workbook_of_markup(rows, strings=""):
    """The least that makes a workbook, with this in its <sheetData> and its shared strings."""
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    relations = "".join(
        f'<Relationship Id="{kind}" Type="{office}/{kind}" Target="{kind}.xml"/>'
        for kind in ("worksheet", "sharedStrings")
    )
    sheet = f'<sheet xmlns:r="{office}" name="S" r:id="worksheet"/>'
    parts = {
        "xl/workbook.xml": f"<sheets>{sheet}</sheets>",
        "xl/_rels/workbook.xml.rels": relations,
        "xl/worksheet.xml": f'<dimension ref="A1:XFD1048576"/><sheetData>{rows}</sheetData>',
        "xl/sharedStrings.xml": strings,
    }
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, markup in parts.items():
            archive.writestr(name, f'<root xmlns="{_MAIN}">{markup}</root>')
    return saved.getvalue()


def pdf(attachments, password=None):
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    for name, content in attachments:
        writer.add_attachment(name, content)
    if password:
        writer.encrypt(password)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def call(tool, files, **arguments):
    return call_tool(tool, arguments, Host(documents=MemoryStore(files)))


def values(name, content, xpath, **arguments):
    """The answer on one listed file."""
    result = call(
        "xml_query", {name.partition("!")[0]: content}, document=name, xpath=xpath, **arguments
    )
    assert not result["isError"], result["content"][0]["text"]
    return result["structuredContent"]["values"]


def hints(name, content, **arguments):
    files = {name.partition("!")[0]: content}
    result = call("xml_query", files, document=name, xpath="count(*)", **arguments)
    return " ".join(result["structuredContent"].get("hints", ()))


def refusal(name, content, tool="xml_query", **arguments):
    arguments = {"xpath": "count(//*)", **arguments} if tool == "xml_query" else arguments
    result = call(tool, {name.partition("!")[0]: content}, document=name, **arguments)
    assert result["isError"], result["content"][0]["text"]
    return result["content"][0]["text"]
