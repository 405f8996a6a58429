<testsuite name="charts" tests="2">
  <testcase classname="Renderer" name="drawsContours" time="3.5"/>
  <testcase classname="Renderer" name="labelsBuoys" time="1.25">
    <failure message="Two labels overlap"/>
  </testcase>
</testsuite>
