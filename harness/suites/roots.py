"""The sets of Debian packages that a port's tests use. Running them, locking them and checking a lock all ask here."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.guest.display.servers import SERVERS
from harness.jail.drivers import HOST, Driver, driver_packages
from harness.jail.headers import compiler_of
from harness.jail.jail import Jail
from harness.jail.locks import request_of
from harness.recipe.foreign import CONDA, PYPI, bare_name, is_foreign, of_registry
from harness.recipe.port import is_port
from harness.recipe.schema import Recipe, Suite
from harness.suites.runners import vulkan_tools
from harness.suites.runners.table import RUNNERS, is_plain, tools_for
from harness.suites.running.layers import VALIDATION_PACKAGE

_UNWINDER = ("elfutils",)


class Wanted(NamedTuple):
    purpose: str  # for people
    request: str  # its key in a lock


def runnable(suite: Suite) -> Suite:
    """The suite with the scripts of the harness's own programs filled in."""
    program = RUNNERS[suite.runner].program
    return program.as_command(suite) if program else suite


def shared_names(
    recipe: Recipe, packages: Iterable[str], build_packages: Iterable[str], foreign: Iterable[str]
) -> list[str]:
    """The root that all suites share."""
    names, listed = set(packages), list(foreign)
    has_pytest = "pytest" in map(bare_name, (*of_registry(PYPI, listed), *of_registry(CONDA, listed)))
    for suite in map(runnable, recipe.tests):
        names.update(suite.depends)
        names.update(tool for tool in tools_for(recipe, suite) if not (has_pytest and tool == "python3-pytest"))
        names.update(build_packages if RUNNERS[suite.runner].build_packages else ())
        names.update(vulkan_tools.PACKAGES if suite.needs_vulkan else () if is_plain(suite) else ("python3",))
        names.update(SERVERS[suite.display].packages if suite.display else ())
    return sorted(name for name in names if not is_port(name) and not is_foreign(name))


def roots_of_tests(jail: Jail, recipe: Recipe, shared: list[str], drivers: Iterable[Driver]) -> Iterator[Wanted]:
    """With the validation layer, whether or not this run uses it."""
    yield Wanted("the tests' packages", request_of(shared))
    if any(suite.needs_vulkan for suite in recipe.tests):
        for driver in drivers:
            yield from roots_of_driver(jail, driver, shared)
            names = [*shared, *vulkan_tools.PACKAGES, *driver_packages(jail, driver), VALIDATION_PACKAGE]
            yield Wanted("the validation layer", request_of(names))
    yield Wanted("the layers' compiler", request_of(compiler_of(jail)))
    yield Wanted("the reader of backtraces", request_of(_UNWINDER))


def roots_of_driver(jail: Jail, driver: Driver, on: Iterable[str] = ()) -> Iterator[Wanted]:
    purpose, beneath = f"the driver {driver.name}", [*on, *vulkan_tools.PACKAGES]
    yield Wanted(purpose, request_of(beneath))
    if driver.name != HOST:
        yield Wanted(purpose, request_of([*beneath, *driver_packages(jail, driver)]))
    if driver.unpack:
        yield Wanted(purpose, f"only:{driver.unpack}")
