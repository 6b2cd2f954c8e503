"""A port of one shader, from an empty cache to its first verdict, beside the released commit."""

import compileall
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import HARNESS, TOP, Figure, call, released_source, with_cpu_time, write

SHADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Given { float x[]; };
layout(binding = 1) writeonly buffer Made { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < y.length()) y[i] = 2.0 * x[i];
}
"""


class First(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: int  # of the cache, on the disk


def first_run(source: Path, folder: Path) -> First:
    """Each commit drafts the port itself, and runs it with its own defaults."""
    write(folder, {"scale.comp": SHADER})
    (folder / "recipes").mkdir()
    env = os.environ | {"PYTHONPATH": str(source), "HARNESS_CACHE": str(folder / "cache"), "HARNESS_ENGINE": "bwrap"}
    compileall.compile_dir(source / "harness", quiet=1)
    call(*HARNESS, "new", "math/scale", "--shader", "scale.comp", cwd=folder, env=env)
    write(folder, {"recipes/math/scale/tests/cases.py": "def expected_y(x):\n    return 2 * x\n"})
    said, seconds, cpu_seconds = with_cpu_time(*HARNESS, "build", "math/scale", "--json", cwd=folder, env=env)
    tests = json.loads(said)["ports"][0]["tests"]
    if {test["driver"] for test in tests if test["suite"] == "kernels"} != {"lavapipe", "swiftshader"}:
        sys.exit(f"the shader did not run on both drivers: {tests}")
    return First(seconds, cpu_seconds, int(call("du", "-sm", folder / "cache").split()[0]))


def run(folder: Path) -> Iterator[Figure]:
    old = first_run(released_source(folder / "released"), folder / "old")
    new = first_run(TOP, folder / "new")
    detail = f"{new.seconds:.1f} s and {old.seconds:.1f} s; of CPU, {new.cpu_seconds:.1f} s and {old.cpu_seconds:.1f} s"
    yield Figure("first verdict, over the release's", new.seconds / old.seconds, 0.5, True, detail)
    detail = f"{new.mebibytes} MiB and {old.mebibytes} MiB"
    yield Figure("its cache, over the release's", new.mebibytes / old.mebibytes, 1, True, detail)
