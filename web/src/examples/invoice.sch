<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt2">
  <title>Business rules for the example invoice</title>
  <ns prefix="xs" uri="http://www.w3.org/2001/XMLSchema"/>
  <pattern>
    <rule context="invoice">
      <let name="sum" value="sum(line/xs:decimal(amount))"/>
      <assert id="TOTAL-01" flag="fatal" test="xs:decimal(total) = $sum">
        The total is <value-of select="total"/>, but the lines add up to <value-of select="$sum"/>.
      </assert>
    </rule>
    <rule context="line">
      <report id="LINE-01" flag="warning" test="item = preceding-sibling::line/item">
        "<value-of select="item"/>" is on an earlier line too.
      </report>
      <report id="LINE-02" flag="info" test="xs:decimal(amount) gt 100">
        An amount over 100 needs a second signature.
      </report>
    </rule>
  </pattern>
</schema>
