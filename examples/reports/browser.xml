<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="browser">
  <testcase classname="Checkout" name="shows the total" time="7.45"/>
  <testcase classname="Search" name="suggests as you type" time="2.60">
    <failure message="no suggestion appeared"/>
  </testcase>
</testsuite>
