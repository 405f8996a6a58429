<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="unit">
  <testcase classname="Basket" name="adds a line" time="0.10"/>
  <testcase classname="Basket" name="rounds the tax" time="0.20"/>
  <testcase classname="Search" name="ranks exact matches first" time="0.05"/>
</testsuite>
