"""The pool on 2 and on 64 cores, simulated from recorded times, beside fixed shares and beside the best possible.

`python -m benchmarks.schedule RUN...` takes the traces of runs that exist, and plays them all at once.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import NCNN, TOP, Figure, harness
from benchmarks.simulation import Simulation
from harness.store.trace import TRACE, Trace, read_trace

PORTS = (NCNN, "graphics/glslang", "graphics/vulkan-tools", "math/kernels")
CORES = (2, 64)
_UNLIMITED = 1_000_000


def traces_of(folders: Sequence[Path]) -> list[Trace]:
    return [read_trace(folder / TRACE) or sys.exit(f"{folder} has no {TRACE} that can be read") for folder in folders]


def figures(traces: Sequence[Trace], what: str) -> Iterator[Figure]:
    """No order can beat the work divided by the cores, nor the time that it takes with a core for everything."""
    unlimited = Simulation(traces, _UNLIMITED).play()
    for cores in CORES:
        ours, fixed = (Simulation(traces, cores, fixed=fixed).play() for fixed in (False, True))
        least = max(unlimited.seconds, ours.work / cores)
        detail = (
            f"{ours.seconds:.0f} s and {least:.0f} s; {fixed.seconds:.0f} s with fixed shares; "
            f"{ours.work / ours.seconds:.1f} cores busy on average"
        )
        yield Figure(
            f"{what} on {cores} simulated cores, over the least possible", ours.seconds / least, 1.1, True, detail
        )
        yield Figure("the most jobs at once there", ours.most, cores, True, f"{unlimited.most} with no limit")


def run(folder: Path) -> Iterator[Figure]:
    record = harness(TOP, "build", *PORTS, "--force", "--no-ccache", "--logs", folder)
    yield from figures(traces_of([folder / record["id"]]), f"{len(record['ports'])} ports")


if __name__ == "__main__":
    for figure in figures(traces_of(list(map(Path, sys.argv[1:] or sys.exit(__doc__)))), "these runs"):
        print(figure)
