"""The bug report of `harness shrink`, ready to paste into another project's tracker."""

from harness.runs.shrink.standalone.facts import Facts


def bug_report(facts: Facts) -> str:
    raise NotImplementedError
