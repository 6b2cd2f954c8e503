"""Refuses the keys of a suite that would do nothing.

Loading a recipe does not check this, since recipes that are stored in runs and packages may hold such keys.
"""

from collections.abc import Iterator

from harness.recipe.canonical import canonical
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.recipe.yaml_loader import Document
from harness.suites.runners.table import RUNNERS, is_listed

_OF_PROOF = ("cpu", "helpers", "proof")
_OF_VULKAN = (*_OF_PROOF, "drivers", "no_validation", "device_type")


def check_suite_keys(port: Port) -> None:
    for index, suite in enumerate(port.recipe.tests):
        for key, where, hint in _idle_keys(suite):
            document = Document(port.recipe_file)
            raise document.error_at(("tests", index, key), f'"{key}" does nothing {where}', hint)


def _idle_keys(suite: Suite) -> Iterator[tuple[str, str, str]]:
    runner = RUNNERS[suite.runner]
    for key in canonical(suite):
        readers = [name for name, other in RUNNERS.items() if key in other.keys]
        if readers and key not in runner.keys:
            yield key, f"under the runner {suite.runner}", f"remove it; it is for {', '.join(readers)}"
        elif key == "vulkan" and runner.program and not suite.needs_vulkan:
            yield key, f"under the runner {suite.runner}, which needs a driver", "remove it"
        elif (key in _OF_VULKAN or (key == "checks" and suite.checks)) and not suite.needs_vulkan:
            yield key, "in a suite that gets no driver", "remove it, or add `vulkan: required`"
        elif key == "checks" and suite.checks and runner.compiles:
            yield key, f"under the runner {suite.runner}, which runs no shader", "remove it"
        elif key in _OF_PROOF and runner.compiles:
            yield key, f"under the runner {suite.runner}, which needs no dispatch", "remove it"
        elif key in ("device_type", "display", "pictures") and runner.compiles:
            yield key, f"under the runner {suite.runner}, which only has the driver compile", "remove it"
        elif key in ("device_type", "display") and runner.program:
            yield key, f"under the runner {suite.runner}, which takes any device and opens no window", "remove it"
        elif key == "helpers" and suite.vulkan in ("device", "queue"):
            yield key, f"with `vulkan: {suite.vulkan}`, which asks for no shader", "remove it"
        elif key == "proof" and suite.vulkan == "device":
            yield key, "with `vulkan: device`, since a device counts for all tests of its process", "remove it"
        elif key == "vulkan" and suite.vulkan != "required" and runner.compiles:
            yield key, f"under the runner {suite.runner}, which needs no dispatch", "remove it"
        elif key == "batch" and runner.alone:
            yield key, f"under the runner {suite.runner}, which gives each test a process", "remove it"
        elif key == "batch" and not is_listed(suite):
            yield key, "in a suite that cannot list its tests", "remove it, or add `list:`"
