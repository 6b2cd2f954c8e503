"""`python -m benchmarks [NAME...]` runs each benchmark beside its peer. It exits 1 if a target is missed."""

import compileall
import importlib
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import TOP, Figure

NAMES = (
    "small",
    "first",
    "staged",
    "idle",
    "planning",
    "logs",
    "report",
    "spirv",
    "retest",
    "ncnn",
    "cold",
    "schedule",
    "edit",
    "run",
    "mutations",
    "affected",
    "faults",
    "shrink",
    "corpus",
    "checks",
    "slowdowns",
)


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"no benchmark {unknown.pop()}; choose from {' '.join(NAMES)}")
    print(f"{len(os.sched_getaffinity(0))} cores, Python {sys.version.split()[0]}")
    compileall.compile_dir(TOP / "harness", quiet=1)  # as an install does
    figures: list[Figure] = []
    for name in names or NAMES:
        with tempfile.TemporaryDirectory(prefix="harness-bench-") as folder:
            for figure in importlib.import_module(f"benchmarks.{name}").run(Path(folder)):
                print(figure, flush=True)
                figures.append(figure)
    return int(not all(figure.met for figure in figures))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
