<testsuite name="tides" tests="3">
  <testcase classname="Harmonics" name="sumsConstituents" time="0.42"/>
  <testcase classname="Harmonics" name="predictsAYear" time="12.8"/>
  <testcase classname="Datum" name="convertsFeet" time="0.03"/>
</testsuite>
