"""Tests on which drivers disagree, and ports on which configurations do."""

import shlex
from collections import defaultdict
from typing import get_args

from harness.jail.configuration import DEFAULT_NAME
from harness.recipe.schema import CheckName
from harness.runs.run import verdict
from harness.store.records import PortRecord, RunRecord, TestRecord

_WORKED = ("Pass", "Warn", "UnexpectedImprovement")
_OTHER_PICTURE = "another picture"


def _outcome(test: TestRecord) -> str:
    if test.status in _WORKED:
        return "Pass"
    differs = test.status == "Fail" and any(each.verdict == "different" and each.golden for each in test.pictures)
    return _OTHER_PICTURE if differs else test.status


def disagreements(port: PortRecord) -> list[str]:
    """A line for each test that works on one driver and fails on another. What a baseline explains is no news.

    Most often the shader relies on something that Vulkan leaves to the driver.
    """
    drivers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    failed = {test.name for test in port.unexpected if test.status not in _WORKED}
    for test in port.tests if failed else ():
        if test.name in failed and test.driver and (test.status in _WORKED or not port.accepts(test)):
            drivers[f"{test.suite}/{test.name}"][_outcome(test)].append(test.driver)
    return [
        f"{name}: " + "; ".join(f"{status} on {', '.join(names)}" for status, names in sorted(found.items()))
        for name, found in drivers.items()
        if "Pass" in found and len(found) > 1
    ]


def advice(port: PortRecord) -> str:
    lines = disagreements(port)
    suites = {line.partition("/")[0] for line in lines}
    every = set(get_args(CheckName)) - {"all"}
    ran = [suite for suite in port.suites if suite.name in suites and suite.skipped is None]
    tried = bool(ran) and all(every <= set(suite.checks) for suite in ran)
    text = "the shader may rely on what Vulkan leaves open" + ("" if tried else ", which --check all looks for")
    if any(f"; {_OTHER_PICTURE} on " in line for line in lines):
        text += "; if both pictures are right, allow the difference with `flip`, or keep a golden for each driver"
    return text


def between_configurations(record: RunRecord, port: PortRecord, run: str) -> str | None:
    """For a port that fails here and passes in another configuration: the diff to the nearest such one."""
    if verdict(port) != "fail" or port.status == "skipped":
        return None
    green = [other.configuration for other in record.ports if other.origin == port.origin and other.green]
    if not green:
        return None
    own = set(port.configuration.split("+"))
    good = min(green, key=lambda name: len((own ^ set(name.split("+"))) - {""})) or DEFAULT_NAME
    command = shlex.join(("harness", "diff", f"{run}@{good}", f"{run}@{port.configuration or DEFAULT_NAME}"))
    return f'it passes in the configuration "{good}"; to see what differs: {command}'
