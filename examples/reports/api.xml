<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="api">
  <testcase classname="Checkout" name="pays by card" time="4.10"/>
  <testcase classname="Checkout" name="applies a voucher" time="1.20"/>
  <testcase classname="Search" name="finds by name" time="0.30"/>
</testsuite>
