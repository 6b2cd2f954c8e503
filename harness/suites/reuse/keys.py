"""The inputs of a port's tests, and the key of one suite on one driver: all that can change its results."""

import functools
import importlib.util
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

import harness
from harness.inputs.own_files import folder_digest
from harness.jail.drivers import HOST, Driver
from harness.recipe.canonical import recipe_digest
from harness.recipe.port import Port
from harness.recipe.schema import Recipe, Suite
from harness.store.cache import LOCAL
from harness.store.files import digest, file_digest, inside, tree_digest, walk
from harness.store.inputs import Input
from harness.suites.choose import keywords_for
from harness.suites.line_coverage import wants_lines
from harness.suites.running.environment import SuiteEnvironment

_ONCE = threading.Lock()  # ports that run side by side would each hash the code


def code_digest(*packages: Path) -> str:
    """Every file counts, so that no list of folders or of kinds of file can fall behind."""
    return digest(
        [
            (name, file_digest(entry.path))
            for package in packages
            for name, entry in walk(package)
            if entry.is_file() and "__pycache__/" not in name
        ]
    )


@functools.cache
def _runner_digest() -> str:
    """The harness, and the binding through which its own programs call Vulkan."""
    binding = importlib.util.find_spec("vulkan")
    origins = (harness.__file__, binding and binding.origin)
    return code_digest(*(Path(origin).parent for origin in origins if origin))


def folder_inputs(port: Port) -> Iterator[Input]:
    for name in ("tests", "baselines"):
        if (folder := inside(port.folder, name)) and folder.is_dir():
            content, linked = tree_digest(folder), list(_behind_links(port, folder, {folder}))
            yield Input("tests", name, folder_digest(port, name, digest([content, linked]) if linked else content))


def _behind_links(port: Port, folder: Path, seen: set[Path]) -> Iterator[tuple[bytes, str]]:
    """Baselines and files of cases are read through links, of which `tree_digest` takes only the text."""
    for name, entry in walk(folder):
        if entry.is_symlink() and (target := inside(port.folder, entry.path)):
            if target.is_file():
                yield os.fsencode(name), file_digest(target)
            elif target.is_dir() and target not in seen:
                seen.add(target)
                yield os.fsencode(name), digest([tree_digest(target), list(_behind_links(port, target, seen))])


def port_inputs(environment: SuiteEnvironment) -> tuple[Input, ...]:
    """What all suites of the port share."""
    session = environment.session
    with _ONCE:
        runner = _runner_digest()
    limits = {"memory limit": session.limits.memory, "process limit": session.limits.processes}
    return (
        Input("harness", "test runner", runner),
        *(Input("harness", name, str(value)) for name, value in limits.items() if value is not None),
        Input("port", "installed files", session.prefix_key),
        *folder_inputs(session.port),
        *(Input("package", item.name, item.sha256, item.version) for item in environment.shared.packages),
    )


def recipe_inputs(recipe: Recipe) -> Iterator[Input]:
    """What the recipe says of its tests. Of this, only a suite's own part can change its results."""
    yield from (Input("suite", suite.name, recipe_digest(suite)) for suite in recipe.tests)
    plain = Recipe(name=recipe.name, version=recipe.version)
    for name, value, usual in (
        ("drivers", recipe.drivers, plain.drivers),
        ("coverage", recipe.coverage, plain.coverage),
    ):
        if value != usual:
            yield Input("recipe", name, recipe_digest(value))


def driver_input(environment: SuiteEnvironment, driver: Driver) -> Input:
    plan = environment.plan(driver)
    # The key of the host's driver is new in each run, which would read as a change.
    return Input("driver", driver.name, "unknown" if driver.name == HOST else plan.key, plan.version)


def suite_key(environment: SuiteEnvironment, inputs: tuple[Input, ...], suite: Suite, driver: Driver | None) -> str:
    session, selection = environment.session, environment.session.selection
    port = session.port
    # All flags count, also those to come, but for the ones that only say which keys are needed.
    keywords = tuple(keywords_for(suite, port.recipe.tests, selection.keywords))
    flags = replace(selection.as_for_results, keywords=keywords)
    return LOCAL * session.build_id.startswith(LOCAL) + digest(
        [
            (port.origin, port.configuration, session.build_id),
            inputs,
            recipe_digest(suite),
            (environment.shared.content, session.jail.identity),
            driver and (driver.name, environment.plan(driver).key),
            (flags, wants_lines(port.recipe, selection)),
            session.limits,
        ]
    )
