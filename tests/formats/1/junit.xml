<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="harness" tests="2" failures="0" errors="0" skipped="1" time="0.008">
  <testsuite name="demo/kept.s" tests="2" failures="0" errors="0" skipped="1" time="0.008">
    <testcase classname="demo/kept.s" name="good" time="0.004">
      <properties>
        <property name="status" value="Pass" />
      </properties>
    </testcase>
    <testcase classname="demo/kept.s" name="bad" time="0.004">
      <skipped type="ExpectedFail" message="exit status 1">exit status 1</skipped>
      <properties>
        <property name="status" value="ExpectedFail" />
      </properties>
    </testcase>
  </testsuite>
</testsuites>
