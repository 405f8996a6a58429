<xsl:stylesheet version="3.0"
    xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xpath-default-namespace="http://www.w3.org/2005/Atom">
  <xsl:output method="html" indent="yes"/>
  <xsl:param name="category"/>

  <xsl:template match="/feed">
    <html lang="en">
      <body style="font-family: sans-serif">
        <h1><xsl:value-of select="title"/></h1>
        <ul>
          <xsl:apply-templates select="entry[
              not($category) or category/@term = $category]"/>
        </ul>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="entry">
    <li><xsl:value-of select="title"/></li>
  </xsl:template>
</xsl:stylesheet>
