"""A guess at the Debian packages that a run will need, made before there is a base system to ask."""

import re

from harness.jail.drivers import DRIVERS
from harness.jail.head_start import Expected
from harness.jail.headers import compiler_of
from harness.jail.jail import Jail
from harness.recipe.graph import BUILD_KINDS, dependencies
from harness.runs.request import Request
from harness.spirv.compiler import PACKAGES
from harness.suites.roots import shared_names
from harness.suites.running.layers import VALIDATION_PACKAGE

_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]")  # so no port, and nothing of another suite or registry


def expected_packages(request: Request, jail: Jail) -> Expected:
    """Nothing where a shared cache may have the builds and the results."""
    if jail.cache.shared:
        return Expected()
    settings, names, alone = request.settings, set[str](), set[str]()
    for port in request.ports.values():
        recipe = port.recipe
        names.update(dependencies(port, BUILD_KINDS), PACKAGES if recipe.spirv else ())
        if not recipe.tests or settings.until != "test" or port.origin not in request.wanted:
            continue
        names.update(shared_names(recipe, dependencies(port, ("run", "test")), (), ()))
        if any(suite.needs_vulkan for suite in recipe.tests):
            names.update((VALIDATION_PACKAGE, *compiler_of(jail)))
            for driver in filter(None, map(DRIVERS.get, settings.selection.drivers or recipe.drivers)):
                names.update(driver.install)
                alone.update(filter(None, [driver.unpack]))
    return Expected(frozenset(filter(_PLAIN_NAME.fullmatch, names)), frozenset(alone), settings.jobs - 1)
