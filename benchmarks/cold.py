"""What `make run` does, from an empty cache, beside the released commit. Each commit builds its own recipe."""

import compileall
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import schedule
from benchmarks.measure import HARNESS, NCNN, TOP, Figure, call, released_source, with_cpu_time
from harness.store.files import remove_tree


class Cold(NamedTuple):
    seconds: float
    cpu_seconds: float  # with that of the containers
    mebibytes: int  # of the cache, on the disk
    dispatched: int
    shaders: int
    run: Path

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s with {self.dispatched} of {self.shaders} shaders"


def cold_run(source: Path, folder: Path, origin: str) -> Cold:
    """`source` is the commit's files, which are also its tree of ports."""
    folder.mkdir()
    own = {"PYTHONPATH": str(source), "HARNESS_CACHE": str(folder / "cache"), "HARNESS_ENGINE": "bwrap"}
    env = {name: value for name, value in os.environ.items() if name != "HARNESS_SHARED_CACHE"} | own
    compileall.compile_dir(source / "harness", quiet=1)
    words = ("build", origin, "--logs", folder / "logs", "--json")
    said, seconds, cpu_seconds = with_cpu_time(*HARNESS, *words, cwd=source, env=env)
    record, mebibytes = json.loads(said), int(call("du", "-sm", folder / "cache").split()[0])
    remove_tree(folder / "cache")
    shaders = [source for source in record["ports"][-1]["coverage"] if source["compiled"]]
    dispatched = sum(bool(source["dispatched"]) for source in shaders)
    return Cold(seconds, cpu_seconds, mebibytes, dispatched, len(shaders), folder / "logs" / record["id"])


def run(folder: Path) -> Iterator[Figure]:
    old = cold_run(released_source(folder / "released"), folder / "old", NCNN)
    new = cold_run(TOP, folder / "new", NCNN)
    cores = len(os.sched_getaffinity(0))
    yield Figure("ncnn from an empty cache, over the release", new.seconds / old.seconds, 1, True, f"{new}; {old}")
    yield Figure("per cent of its shaders dispatched", 100 * new.dispatched / new.shaders, 90, False, str(new))
    ours, theirs = (each.seconds * cores / each.cpu_seconds for each in (new, old))
    detail = (
        f"{new.cpu_seconds:.0f} s of CPU on {cores} cores; the release has {theirs:.2f}, with {old.cpu_seconds:.0f} s"
    )
    yield Figure("its wall time, over its CPU time for each core", ours, 1.1, True, detail)
    detail = f"{new.mebibytes} MiB and {old.mebibytes} MiB"
    yield Figure("its cache, over the release's", new.mebibytes / old.mebibytes, 1, True, detail)
    yield from schedule.figures(schedule.traces_of([new.run]), "that run")
