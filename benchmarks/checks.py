"""ncnn's layer tests on lavapipe: plain, under the checks that need no second run, and under Khronos's GPU-assisted
validation. Each runs twice, and the second run counts, so that every cache is warm."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import NCNN, Figure, copy_port, harness
from harness.store.records import GREEN_STATUSES
from harness.suites.checks.table import CHECKS

SUITE = "layers"
SUITES_ENV = "      PYTHONPATH: /port/tests\n"
GPU_ASSISTED = "      VK_LAYER_GPUAV_ENABLE: 1\n"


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


def run(folder: Path) -> Iterator[Figure]:
    tree = copy_port(NCNN, folder)
    plain = _time(tree)
    checked = _time(tree, *(f"--check={name}" for name, check in CHECKS.items() if check.default))
    recipe = tree / "recipes" / NCNN / "recipe.yaml"
    assert recipe.read_text().count(SUITES_ENV) == 1
    recipe.write_text(recipe.read_text().replace(SUITES_ENV, SUITES_ENV + GPU_ASSISTED))
    assisted = _time(tree)
    detail = (
        f"plain {plain}; checked {checked}; GPU-assisted validation {assisted}, "
        f"{assisted.warm / plain.warm:.2g} times plain"
    )
    yield Figure("the default checks on ncnn's layers, over plain", checked.warm / plain.warm, 5, True, detail)
