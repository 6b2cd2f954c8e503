"""The test key: everything that can change a suite's results on a driver."""

import functools
import threading
from pathlib import Path

from harness.jail.drivers import Driver
from harness.recipe.canonical import recipe_digest
from harness.recipe.schema import Suite
from harness.store.files import digest, file_digest, inside, tree_digest, walk
from harness.suites.running.environment import SuiteEnvironment

_PACKAGE = Path(__file__).parent.parent
_ONCE = threading.Lock()  # ports that run side by side would each hash the code


@functools.cache
def _code_digest() -> str:
    """The code that runs and judges tests."""
    files = [(name, entry) for part in ("guest", "suites") for name, entry in walk(_PACKAGE / part)]
    return digest([(name, file_digest(entry.path)) for name, entry in files if name.endswith((".py", ".c", ".h"))])


def port_inputs(environment: SuiteEnvironment) -> dict[str, str]:
    """What all suites of the port share, in words that can be compared between runs."""
    session = environment.session
    with _ONCE:
        inputs = {"test runner": _code_digest(), "installed files": session.prefix_key}
    for name in ("tests", "baselines"):
        if (folder := inside(session.port.folder, name)) and folder.is_dir():
            inputs[f"folder {name}"] = tree_digest(folder)
    return inputs | {f"package {item.name}": f"{item.version} {item.sha256}" for item in environment.shared.packages}


def driver_inputs(environment: SuiteEnvironment, driver: Driver) -> dict[str, str]:
    plan = environment.plan(driver)
    return {f"driver {driver.name}": f"{plan.version} {plan.key}"}


def suite_key(environment: SuiteEnvironment, inputs: dict[str, str], suite: Suite, driver: Driver | None) -> str:
    session, selection = environment.session, environment.session.selection
    return digest(
        [
            session.port.origin,
            session.build_id,
            inputs,
            recipe_digest(suite),
            environment.shared.content,
            driver and driver_inputs(environment, driver),
            (selection.keywords, selection.full, selection.shard, selection.validate),
        ]
    )
