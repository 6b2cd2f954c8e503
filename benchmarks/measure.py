"""What the benchmarks share. They use the user's own cache, so jails and finished builds are warm."""

import ctypes
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from harness import Workspace
from harness.engines.protocol import Job
from harness.jail.jail import Jail

TOP = Path(__file__).parent.parent
HARNESS = (sys.executable, "-m", "harness")
NCNN = "misc/ncnn"
RELEASED = "8f21501"
_SET_CHILD_SUBREAPER = 36


class Figure(NamedTuple):
    name: str
    value: float
    target: float
    at_most: bool
    detail: str

    @property
    def met(self) -> bool:
        return self.value <= self.target if self.at_most else self.value >= self.target

    def __str__(self) -> str:
        target = f"at {'most' if self.at_most else 'least'} {self.target:g}"
        return f"{'ok  ' if self.met else 'MISS'} {self.name}: {self.value:.3g} ({target}); {self.detail}"


def call(*argv: object, codes: tuple[int, ...] = (0,), **more: Any) -> str:
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, errors="replace", **more)
    if done.returncode not in codes:
        sys.exit(f"{argv} ended with {done.returncode}:\n{done.stdout[-1500:]}\n{done.stderr[-1500:]}")
    return done.stdout


def timed(work: Callable[[], object], times: int = 1) -> float:
    """The median, in seconds."""
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def with_cpu_time(*argv: object, **more: Any) -> tuple[str, float, float]:
    """The output, the seconds, and those of CPU. A container's first process outlives bubblewrap, so it is adopted."""

    def used() -> float:
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)
    try:
        before, start = used(), time.perf_counter()
        said = call(*argv, **more)
        return said, time.perf_counter() - start, used() - before
    finally:
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 0)


def released_source(folder: Path) -> Path:
    """The released commit's files. With the folder in PYTHONPATH, `python -m harness` is that commit's."""
    folder.mkdir(parents=True)
    call("sh", "-c", 'git -C "$0" archive "$1" | tar -x -C "$2"', TOP, RELEASED, folder)
    return folder


def with_peak_memory(*argv: object) -> tuple[str, float]:
    """The output, and the most megabytes that the process itself held, its children aside."""
    peak = 0.0
    with open(os.memfd_create("output"), "w+") as output:
        process = subprocess.Popen(list(map(str, argv)), stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
            peak = int(status[0]) * 1024 / 1e6 if status else peak
            time.sleep(0.02)
        output.seek(0)
        return output.read(), peak


def harness(tree: Path, *words: object, codes: tuple[int, ...] = (0,)) -> dict[str, Any]:
    return json.loads(call(*HARNESS, "--tree", tree, *words, "--json", codes=codes))


def phase_seconds(record: dict[str, Any], *names: str) -> float:
    return sum(phase["seconds"] for phase in record["ports"][-1]["phases"] if phase["name"] in names)


def copy_port(origin: str, tree: Path) -> Path:
    for kind in ("recipes", "patches"):
        shutil.copytree(TOP / kind / origin, tree / kind / origin)
    return tree


def edit_in_shell(tree: Path, command: str) -> None:
    """Patch ncnn as its maintainer would."""
    harness(tree, "shell", NCNN, "--phase=patch", "--fresh", "-c", command)
    harness(tree, "makepatch", NCNN)


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def need(program: str, source: str) -> None:
    if not shutil.which(program):
        sys.exit(f"this benchmark needs {program}: {source}")


@contextmanager
def bubblewrap() -> Iterator[Jail]:
    with closing(Workspace(engine="bwrap").open_jail()) as jail:
        yield jail


def run_job(jail: Jail, job: Job) -> str:
    said = bytearray()
    if not jail.engine.run(job, said.extend).ok:
        sys.exit(said.decode(errors="replace")[-2000:])
    return said.decode(errors="replace")
