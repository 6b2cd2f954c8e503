"""Nothing to do in the whole shipped tree, beside an empty start of Python."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import HARNESS, TOP, Figure, call, harness, timed


def run(folder: Path) -> Iterator[Figure]:
    harness(TOP, "build", "--all", "--logs", folder)
    record = harness(TOP, "build", "--all", "--logs", folder)
    assert {port["status"] for port in record["ports"]} == {"cached"}
    # With no engine to be found, a run that started a container would fail.
    env = os.environ | {"PATH": "/nonexistent", "HARNESS_ENGINE": "bwrap"}
    ours = timed(lambda: call(*HARNESS, "--tree", TOP, "build", "--all", "--logs", folder, env=env), 9)
    python = timed(lambda: call(sys.executable, "-c", ""), 31)
    tests = sum(len(port["tests"]) for port in record["ports"])
    detail = f"{ours * 1000:.0f} ms for {len(record['ports'])} ports and {tests} results; {python * 1000:.1f} ms"
    yield Figure("nothing to do, over an empty Python", ours / python, 15, True, detail)
