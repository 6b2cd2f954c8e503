"""Shrinks a failed test of each of the 20 broken shaders of `mutations`. It must end at that shader's dispatch.

SHRINK_LAYERS names some of the layers, with commas between, and SHRINK_TIME_LIMIT replaces the default time limit.
"""

import os
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import NCNN, Figure, copy_port, harness
from benchmarks.mutations import SHADERS, break_shaders, failed_tests

MOST_SECONDS = 120
ALLOWED_MISSES = 2


def _fails_alone(case: Path) -> bool:
    """A tree that has nothing of ncnn, with one test, which fails for its results."""
    (port,) = harness(case, "build", "--all", codes=(0, 1))["ports"]
    return [(test["status"], test["dispatches"], " differ " in test["message"]) for test in port["tests"]] == [
        ("Fail", 1, True)
    ]


def run(folder: Path) -> Iterator[Figure]:
    layers = os.environ.get("SHRINK_LAYERS", ",".join(SHADERS)).split(",")
    limit = [f"--time-limit={seconds}" for seconds in filter(None, [os.environ.get("SHRINK_TIME_LIMIT")])]
    tree = copy_port(NCNN, folder / "ports")
    assert not failed_tests(tree, layers)
    break_shaders(tree)
    failed, seconds, sizes, missed = failed_tests(tree, layers), [], [], []
    for layer in layers:
        # A test may run two broken shaders, and shrink rightly stops at the first.
        tests = [test for test in failed if test["name"].startswith(f"{layer}.")]
        own = min(tests, key=lambda test: sum(Path(each).name in SHADERS.values() for each in test["shaders"]))
        started, case = time.perf_counter(), folder / layer
        answer = harness(tree, "shrink", "latest", "-k", f"layers/{own['name']}", "-o", case, *limit, codes=(0, 1))
        seconds.append(time.perf_counter() - started)
        right = answer["outcome"] == "found" and SHADERS[layer] in [Path(each).name for each in answer["shaders"]]
        if right and _fails_alone(case) and seconds[-1] <= MOST_SECONDS:
            sizes.append((answer["before"]["instructions"], answer["after"]["instructions"]))
        else:
            missed.append(layer)
        print(
            f"     {layer}: {seconds[-1]:.0f} s, {answer['before']} to {answer['after']}: {answer['message']}",
            flush=True,
        )
        shutil.rmtree(case, ignore_errors=True)
    before, after = (statistics.median(each) for each in zip(*sizes or [(0, 0)], strict=True))
    detail = f"missed: {', '.join(missed) or 'none'}; a median of {before:g} instructions became {after:g}"
    yield Figure(
        "broken shaders shrunk to their dispatch",
        len(sizes),
        len(layers) - ALLOWED_MISSES * len(layers) // len(SHADERS),
        False,
        detail,
    )
    yield Figure(
        "seconds of the slowest shrink", max(seconds), MOST_SECONDS, True, f"median {statistics.median(seconds):.0f} s"
    )
