"""`build --affected` after a patch to one of ncnn's shaders: how soon the verdict comes, and whether it is right.

Each of the 20 faults of `mutations` is a patch of its own. `python -m benchmarks.affected LAYER...` tries only those.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import NCNN, Figure, copy_port, edit_in_shell, harness
from benchmarks.mutations import FOLDER, SHADERS, break_shaders, is_caught


class Trial(NamedTuple):
    seconds: float
    layer: str
    caught: bool
    detail: str


def _detail(port: dict[str, Any]) -> str:
    left_out = sum(suite["unaffected"] for suite in port["suites"])
    slow = ", ".join(f"{phase['name']} {phase['seconds']:.1f}" for phase in port["phases"] if phase["seconds"] > 0.5)
    reasons = {suite["all_because"] for suite in port["suites"]} - {None}
    return "; ".join((f"{len(port['tests'])} tests ran and {left_out} did not", slow, *sorted(reasons)))


def _patches(tree: Path) -> set[Path]:
    return set(tree.glob("patches/*/*/*"))


def _trials(tree: Path, layers: Iterable[str]) -> Iterator[Trial]:
    """The first patch is new each time, so that no cached build or object stands for one that is measured."""
    edit_in_shell(tree, f"echo '#define NEW_{time.time_ns()}' >> {FOLDER}/relu.comp")
    harness(tree, "build", NCNN)
    before = _patches(tree)
    break_shaders(tree)
    faults = {path: path.read_bytes() for path in _patches(tree) - before}
    for path in faults:
        path.unlink()
    for layer in layers:
        (path,) = (path for path in faults if path.name.endswith(f"_shader_{SHADERS[layer].replace('_', '__')}"))
        path.write_bytes(faults[path])
        started = time.perf_counter()
        (port,) = harness(tree, "build", NCNN, "--affected", codes=(0, 1))["ports"]
        seconds = time.perf_counter() - started
        failed = [test for test in port["tests"] if test["status"] == "Fail"]
        yield Trial(seconds, layer, is_caught(layer, failed), _detail(port))
        path.unlink()


def figures(tree: Path, layers: Iterable[str]) -> Iterator[Figure]:
    trials = []
    for trial in _trials(tree, layers):
        print(f"{trial.layer}: {trial.seconds:.1f} s; {trial.detail}", file=sys.stderr, flush=True)
        trials.append(trial)
    middle, spread = statistics.median_high(trials), f"from {min(trials).seconds:.1f} to {max(trials).seconds:.1f}"
    name = "seconds from a patch to one shader to the verdict of --affected"
    yield Figure(name, middle.seconds, 30, True, f"{spread}; {middle.layer}: {middle.detail}")
    yield Figure("the same for the first patch after a plain build", trials[0].seconds, 30, True, trials[0].detail)
    missed = [trial.layer for trial in trials if not trial.caught]
    detail = f"missed: {', '.join(missed) or 'none'}"
    yield Figure("broken shaders that --affected caught", len(trials) - len(missed), len(trials), False, detail)


def run(folder: Path) -> Iterator[Figure]:
    return figures(copy_port(NCNN, folder), SHADERS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="harness-bench-") as scratch:
        print(*figures(copy_port(NCNN, Path(scratch)), sys.argv[1:] or SHADERS), sep="\n")
