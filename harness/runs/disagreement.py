"""Tests on which drivers disagree. The test and the program are the same on each, so that points at a driver."""

from collections import defaultdict

from harness.store.records import PortRecord

# A Skip, a flake and a failure that a baseline explains say nothing new.
_WORKED = ("Pass", "Warn", "UnexpectedImprovement")
_FAILED = ("Fail", "Crash", "Timeout", "Missing", "NoDispatch")


def disagreements(port: PortRecord) -> list[str]:
    """A line for each test that works on one driver and fails on another."""
    drivers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    failed = {test.name for test in port.tests if test.status in _FAILED}
    for test in port.tests if failed else ():
        if test.name in failed and test.driver and test.status in (*_WORKED, *_FAILED):
            drivers[f"{test.suite}/{test.name}"]["Pass" if test.status in _WORKED else test.status].append(test.driver)
    return [
        f"{name}: " + "; ".join(f"{status} on {', '.join(names)}" for status, names in sorted(found.items()))
        for name, found in drivers.items()
        if "Pass" in found and len(found) > 1
    ]
