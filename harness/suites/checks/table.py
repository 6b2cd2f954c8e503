"""The table of checks, and which of them a suite runs under."""

from harness.guest.protocol.checks import LINES
from harness.jail.drivers import DRIVERS, SOFTWARE
from harness.recipe.schema import Recipe, Suite
from harness.store.records import DriverRecord
from harness.suites.checks import limits, precision, subgroups, sync
from harness.suites.checks.protocol import Check
from harness.suites.line_coverage import wants_lines
from harness.suites.runners.table import RUNNERS
from harness.suites.running.layers import CHECKER
from harness.suites.session import Selection

ON_SOFTWARE_ONLY = "it works only on lavapipe and SwiftShader"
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


def layer_of(name: str) -> str:
    """Line coverage is no check, but is switched on like one."""
    return CHECKER if name == LINES else CHECKS[name].layer


def is_software(driver: DriverRecord) -> bool:
    """Whether the checker layer works on it: its shaders write to the process's own memory."""
    return driver.device.startswith(tuple(DRIVERS[name].device for name in SOFTWARE))


def can_be_checked(suite: Suite) -> bool:
    return suite.needs_vulkan and not RUNNERS[suite.runner].compiles


def asked_of(suite: Suite, selection: Selection) -> tuple[str, ...]:
    """The checks that the suite or a flag names, in the table's order, and then "lines"."""
    names = {*selection.checks, *(suite.checks or ()), *(["limits"] if selection.profile else [])}
    asked = (*(name for name in CHECKS if name in names or "all" in names), *[LINES] * selection.line_coverage)
    return asked if can_be_checked(suite) else ()


def checks_of(recipe: Recipe, suite: Suite, selection: Selection) -> tuple[str, ...]:
    """With those that are on unasked."""
    names = set(asked_of(suite, selection))
    if suite.checks is None and suite.runner == "kernels":
        names.update(name for name, check in CHECKS.items() if check.default)
    if wants_lines(recipe, selection):
        names.add(LINES)
    return tuple(name for name in (*CHECKS, LINES) if name in names and can_be_checked(suite))
