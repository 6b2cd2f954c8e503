"""Tests on which drivers disagree. The test and the program are the same on each, so that points at a driver."""

from collections import defaultdict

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
