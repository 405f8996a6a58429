<invoice number="2026-0418">
  <issued>2026-04-30</issued>
  <line>
    <item>Mooring rope, 20 m</item>
    <quantity>4</quantity>
    <amount currency="EUR">118.00</amount>
  </line>
  <line>
    <item>Fender</item>
    <quantity>2</quantity>
    <amount currency="EUR">64.50</amount>
  </line>
  <line>
    <item>Fender</item>
    <quantity>0</quantity>
    <amount currency="EUR">32.25</amount>
  </line>
  <total currency="EUR">182.50</total>
</invoice>
