"""A flag that changes nothing must not look as if it had been obeyed."""

from collections.abc import Iterable

from harness.errors import InputError
from harness.jail.drivers import choose_drivers
from harness.recipe.port import Port
from harness.suites.checks.table import can_be_checked
from harness.suites.choose import keywords_for
from harness.suites.session import Selection

_NEEDS_VULKAN = "only a suite with `vulkan: required` gets a driver: add that line to it, or leave out the flag"


def checking_flag(selection: Selection) -> str | None:
    """One of the given flags that need a suite which runs shaders."""
    flags = {"--check": selection.checks, "--profile": selection.profile, "--line-coverage": selection.line_coverage}
    return next((flag for flag, given in flags.items() if given), None)


def check_reach(ports: Iterable[Port], selection: Selection) -> None:
    """Refuse a flag such as --driver, --validate or --check that applies to no suite of any of the ports.

    The ports are those that were asked for, before --changed-since narrows them: a pipeline gives every change the
    same flags. Give none where the run stops before the tests.
    """
    suites = [
        (port, suite)
        for port in ports
        for suite in port.recipe.tests
        if suite.needs_vulkan and (not selection.keywords or keywords_for(suite, port.recipe.tests, selection.keywords))
    ]
    chosen = choose_drivers(selection.drivers, selection.driver_files)
    for driver in chosen:
        flag = f"--driver-file {driver.file}" if driver.file else f"--driver {driver.name}"
        if not suites:
            raise InputError(f"{flag} reaches no suite: none that this run would test uses Vulkan", _NEEDS_VULKAN)
        if all(driver.name in suite.drivers for _, suite in suites):
            port, suite = suites[0]
            raise InputError(
                f"{flag} reaches no suite: each leaves that driver out "
                f"(suite {suite.name} of {port.origin}: {suite.drivers[driver.name]})",
                f"remove {driver.name} from the suite's `drivers:`, or choose another driver",
            )
    on_a_driver = chosen or any(set(port.recipe.drivers) - suite.drivers.keys() for port, suite in suites)
    if selection.validate and not on_a_driver:
        raise InputError("--validate reaches no suite: none that this run would test gets a driver", _NEEDS_VULKAN)
    reached = any(
        can_be_checked(suite) and ({each.name for each in chosen} or {*port.recipe.drivers}) - suite.drivers.keys()
        for port, suite in suites
    )
    if (given := checking_flag(selection)) and not reached:
        hint = "the runner shaders only compiles them: add a suite that runs them, or leave out the flag"
        message = f"{given} reaches no suite: none that this run would test runs shaders on a driver"
        raise InputError(message, hint if suites else _NEEDS_VULKAN)
