"""Tests on which drivers disagree. Most often the shader relies on something that Vulkan leaves to the driver."""

from collections import defaultdict
from typing import get_args

from harness.recipe.schema import CheckName
from harness.store.records import PortRecord

_WORKED = ("Pass", "Warn", "UnexpectedImprovement")


def disagreements(port: PortRecord) -> list[str]:
    """A line for each test that works on one driver and fails on another. What a baseline explains is no news."""
    drivers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    failed = {test.name for test in port.unexpected if test.status not in _WORKED}
    for test in port.tests if failed else ():
        if test.name in failed and test.driver and (test.status in _WORKED or not port.accepts(test)):
            drivers[f"{test.suite}/{test.name}"]["Pass" if test.status in _WORKED else test.status].append(test.driver)
    return [
        f"{name}: " + "; ".join(f"{status} on {', '.join(names)}" for status, names in sorted(found.items()))
        for name, found in drivers.items()
        if "Pass" in found and len(found) > 1
    ]


def advice(port: PortRecord) -> str:
    suites = {line.partition("/")[0] for line in disagreements(port)}
    every = set(get_args(CheckName)) - {"all"}
    ran = [suite for suite in port.suites if suite.name in suites and suite.skipped is None]
    tried = bool(ran) and all(every <= set(suite.checks) for suite in ran)
    return "the shader may rely on what Vulkan leaves open" + ("" if tried else ", which --check all looks for")
