<?xml version="1.0" encoding="UTF-8"?>
<orders xmlns="urn:example:orders">
  <order id="A-100" placed="2025-11-03" town="Malmö">
    <line sku="rake" quantity="2" price="24.50"/>
    <line sku="twine" quantity="10" price="1.20"/>
  </order>
  <order id="A-101" placed="2026-01-17" town="Lyon">
    <line sku="spade" quantity="1" price="39.00"/>
  </order>
  <order id="A-102" placed="2026-02-09" town="Malmö">
    <line sku="twine" quantity="0" price="1.20"/>
    <line sku="shears" quantity="3" price="18.75"/>
    <note>Leave at the <em>side</em> gate.</note>
  </order>
</orders>
