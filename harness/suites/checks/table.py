"""The table of checks, and which of them a suite runs under."""

from harness.recipe.schema import Suite
from harness.suites.checks import limits, precision, subgroups, sync
from harness.suites.checks.protocol import Check
from harness.suites.runners.table import RUNNERS
from harness.suites.running.layers import CHECKER
from harness.suites.session import Selection

_IN_THE_SHADER = Check(layer=CHECKER, default=True)

CHECKS = {
    "races": _IN_THE_SHADER,
    "uninitialized": _IN_THE_SHADER,
    "bounds": _IN_THE_SHADER,
    "undefined": _IN_THE_SHADER,
    "sync": sync.CHECK,
    "subgroups": subgroups.CHECK,
    "precision": precision.CHECK,
    "limits": limits.CHECK,
}


def checks_of(suite: Suite, selection: Selection) -> tuple[str, ...]:
    """The suite's own and those of --check, in the table's order."""
    if not suite.needs_vulkan or RUNNERS[suite.runner].compiles:
        return ()
    names = {*selection.checks, *(suite.checks or ()), *(["limits"] if selection.profile else [])}
    if suite.checks is None and suite.runner == "kernels":
        names.update(name for name, check in CHECKS.items() if check.default)
    return tuple(name for name in CHECKS if name in names or "all" in names)
