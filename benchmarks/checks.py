"""ncnn's layer tests on lavapipe: plain, under the checks that need no second run, and under Khronos's GPU-assisted
validation. Each runs twice, and the second run counts, so that every cache is warm."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import NCNN, Figure, call, copy_port, harness
from harness.store.records import GREEN_STATUSES
from harness.suites.checks.table import CHECKS

SUITE = "layers"
SUITES_ENV = "      PYTHONPATH: /port/tests\n"
# The GPU-assisted mode of trixie's layer, 1.4.309, crashes lavapipe in nearly all of these tests.
NEWER_LAYER = "vulkan-validation-layers=1.4.341"
GPU_ASSISTED = """\
      VK_LAYER_GPUAV_ENABLE: 1
      VK_LAYER_PATH: /port/tests/layer
      LD_LIBRARY_PATH: /port/tests/layer:/usr/local/lib
"""


class Timing(NamedTuple):
    cold: float
    warm: float
    tests: int
    red: int  # each of these ran twice

    def __str__(self) -> str:
        return f"{self.warm:.1f} s ({self.cold:.0f} s the first time; {self.red} of {self.tests} tests red)"


def _time(tree: Path, *flags: str) -> Timing:
    words = ("test", NCNN, "--driver=lavapipe", f"-k{SUITE}/*", *flags)
    ports = [harness(tree, *words, codes=(0, 1))["ports"][-1] for _ in range(2)]
    tests = ports[1]["tests"]
    assert tests, ports[1]["failure"]
    cold, warm = (sum(suite["seconds"] for suite in port["suites"] if suite["name"] == SUITE) for port in ports)
    return Timing(cold, warm, len(tests), sum(test["status"] not in GREEN_STATUSES for test in tests))


def _add_newer_layer(prefix: Path, target: Path) -> None:
    call("micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", NEWER_LAYER)
    target.mkdir()
    for pattern in ("share/vulkan/explicit_layer.d/*.json", "lib/libVkLayer_*.so"):
        for path in prefix.glob(pattern):
            shutil.copy(path, target)


def run(folder: Path) -> Iterator[Figure]:
    tree = copy_port(NCNN, folder)
    plain = _time(tree)
    checked = _time(tree, *(f"--check={name}" for name, check in CHECKS.items() if check.default))
    recipe = tree / "recipes" / NCNN / "recipe.yaml"
    assert recipe.read_text().count(SUITES_ENV) == 1
    recipe.write_text(recipe.read_text().replace(SUITES_ENV, SUITES_ENV + GPU_ASSISTED))
    _add_newer_layer(folder / "conda", recipe.parent / "tests/layer")
    assisted = _time(tree)
    detail = (
        f"plain {plain}; checked {checked}; GPU-assisted validation {assisted}, "
        f"{assisted.warm / plain.warm:.2g} times plain"
    )
    yield Figure("the default checks on ncnn's layers, over plain", checked.warm / plain.warm, 5, True, detail)
