<invoice number="2026-0417">
  <issued>2026-04-31</issued>
  <line>
    <item>Mooring rope, 20 m</item>
    <quantity>4</quantity>
    <amount currency="EUR">118.00</amount>
  </line>
  <line>
    <item>Fender</item>
    <quantity>0</quantity>
    <amount currency="euro">64.50</amount>
  </line>
</invoice>
