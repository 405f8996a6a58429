import gc
import weakref

import oxml_mcp
from oxml_mcp.xslt.transformation import Transformation

STYLESHEET = """<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:output method="text"/><xsl:variable name="all" select="//a"/>
<xsl:template match="/"><xsl:value-of select="count($all)"/></xsl:template></xsl:stylesheet>"""


def test_a_finished_run_is_freed_without_the_collector(monkeypatch):
    """Or a call on many files would hold the variables of them all."""
    stylesheet, frame, runs = oxml_mcp.Stylesheet(STYLESHEET), Transformation.frame, []
    monkeypatch.setattr(
        Transformation, "frame", lambda run: runs.append(weakref.ref(run)) or frame(run)
    )
    gc.disable()
    try:
        assert stylesheet.transform(oxml_mcp.parse("<r><a/><a/></r>")).output == "2"
        assert runs[-1]() is None
    finally:
        gc.enable()
