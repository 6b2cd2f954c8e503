"""Builds again as a second machine would, and compares. Each build is a process of its own, so its host can differ."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

import harness
from harness.errors import HarnessError, HostError, InputError
from harness.jail.drivers import DRIVERS
from harness.maintain.reproducing.differences import Difference, differences, diffoscope, other_inputs
from harness.runs.folder import TREE
from harness.runs.run import Run
from harness.runs.wording import trouble
from harness.store.files import copy_tree, file_digest, inside
from harness.store.records import PortRecord, Record, RunRecord

CLOCK_DAYS = 400
# Not `-m harness`, which would import from the current folder: that may be a recipe's, or a downloaded run's.
_START = "import runpy, sys; sys.path[:0] = [sys.argv.pop(1)]; runpy.run_module('harness', run_name='__main__')"
_BUILD = ["--no-test"]
_ELSEWHERE = {"TZ": "XXX-13", "LANG": "tr_TR.UTF-8", "LC_ALL": "tr_TR.UTF-8"}


class Verdict(Record, frozen=True, kw_only=True):
    origin: str
    result: Literal["identical", "different", "fails again", "failed", "no longer fails"]
    sha256: tuple[str, ...] = ()
    differences: tuple[Difference, ...] = ()
    message: str = ""
    diffoscope: str | None = None


class Machine(NamedTuple):
    engine: str
    jobs: int
    elsewhere: bool = False  # with another date, umask, locale and time zone

    def __str__(self) -> str:
        more = f", {CLOCK_DAYS} days ahead, another folder, umask, locale and time zone" if self.elsewhere else ""
        return f"{self.engine}, -j {self.jobs}{more}"


def outlast(earlier: Path) -> None:
    """Wait until new files get another time than those of the build that wrote this one.

    The moved clock does not reach the times that the kernel gives files, and a zip file counts them in steps of 2 s.
    """
    time.sleep(min(2, max(0, earlier.stat().st_mtime + 2 - time.time())))


def rebuild(tree: Path, words: Sequence[str], machine: Machine, logs: Path) -> Run:
    argv = [sys.executable, "-Pc", _START, str(Path(harness.__file__).parents[1]), "--tree", str(tree)]
    argv += ["build", "--no-cache", "--json", "--logs", str(logs)]
    argv += ["--engine", machine.engine, "-j", str(machine.jobs), *words]
    argv += ["--clock-days", str(CLOCK_DAYS)] if machine.elsewhere else []
    env, umask = (os.environ | _ELSEWHERE, 0o077) if machine.elsewhere else (None, -1)
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env=env, umask=umask) as process:
        try:
            printed, _ = process.communicate()
        except KeyboardInterrupt:
            process.terminate()
            process.communicate()
            raise
    if process.returncode == 130:
        raise KeyboardInterrupt
    try:
        record = msgspec.json.decode(printed, type=RunRecord)
    except msgspec.DecodeError:
        kind = {2: InputError, 3: HostError}.get(process.returncode, HarnessError)
        raise kind("the build could not start; the lines above say why") from None
    if record.exit_code > 1:
        failed = next(port for port in record.ports if port.failure)
        raise (HostError if record.exit_code == 3 else InputError)(f"{failed.origin}: {trouble(failed)}")
    return Run(logs / record.id, record)


def repeats(record: RunRecord) -> list[tuple[list[PortRecord], list[str]]]:
    """The builds that repeat the run from its own tree: the ports to compare, and the flags that ask for them.

    A port that was only needed is repeated if it failed, and apart, since the run's options did not reach it. So is
    one whose Debian packages were never resolved, since it has no lock.
    """
    groups: dict[tuple[bool, bool], list[PortRecord]] = {}
    for port in record.ports:
        wanted = port.origin in record.wanted or not record.wanted
        if port.failure or (wanted and port.package):
            groups.setdefault((wanted, bool(port.key)), []).append(port)
    return [
        (ports, [port.origin for port in ports] + ["--locked"] * pinned + (_flags(record, ports) if wanted else _BUILD))
        for (wanted, pinned), ports in groups.items()
    ]


def _flags(record: RunRecord, ports: list[PortRecord]) -> list[str]:
    """Tests run only if some failed."""
    options = {name: value for port in ports for name, value in port.options.items()}
    # Two ports can have one option with different defaults. Then it was not given.
    options = {
        name: value for name, value in options.items() if all(p.options.get(name, value) == value for p in ports)
    }
    words = [f"--option={name}={'ON' if value else 'OFF'}" for name, value in options.items()]
    if not any(port.failure and port.failure.phase.startswith("test") for port in ports):
        return words + _BUILD
    words += [f"--driver={name}" for name in record.drivers if name in DRIVERS] + [f"-k{k}" for k in record.keywords]
    words += [flag for flag, given in (("--full", record.full), ("--validate", record.validate)) if given]
    return words + (["--shard={}/{}".format(*record.shard)] if record.shard else [])


def copy_run_tree(run: Run, copy: Path) -> Path:
    """A copy of the run's own tree. CI hands a run out as a zip file, which keeps no modes, so the record's are set."""
    if not (run.folder / TREE / "recipes").is_dir():
        raise InputError(f"{run.folder}: has no {TREE}/recipes", "the whole folder of the run is needed")
    copy_tree(run.folder / TREE, copy)
    for port in run.record.ports:
        for label, value in port.inputs.items():
            name = f"recipes/{port.origin}/{label.removeprefix('file ')}"
            if label.startswith("file ") and "\0" not in name and (path := inside(copy, name)) and path.is_file():
                path.chmod(0o755 if value.endswith(" executable") else 0o644)
    return copy


def compare_files(origin: str, first: Path, second: Path, reports: Path) -> Verdict:
    hashes = (file_digest(first), file_digest(second))
    if hashes[0] == hashes[1]:
        return Verdict(origin=origin, result="identical", sha256=hashes[:1])
    report = diffoscope(first, second, reports / f"{origin.replace('/', '___')}.diffoscope.txt")
    found = tuple(differences(first, second))
    return Verdict(
        origin=origin, result="different", sha256=hashes, differences=found, diffoscope=str(report) if report else None
    )


def compare_runs(ports: Sequence[PortRecord], old: Run, new: Run, reports: Path) -> Iterator[Verdict]:
    for before in ports:
        origin, after = before.origin, new.port(before.origin)
        assert after
        if before.package and after.package:
            first, second = old.file(before.package.path), new.folder / after.package.path
            hashes = (before.package.sha256, after.package.sha256)
            if first:
                yield compare_files(origin, first, second, reports)
            elif hashes[0] == hashes[1]:
                yield Verdict(origin=origin, result="identical", sha256=hashes[:1])
            else:
                yield Verdict(origin=origin, result="different", sha256=hashes, message="the run's package is not kept")
        inputs = tuple(other_inputs(before.inputs, after.inputs)) if before.key and after.key else ()
        if not after.green:
            again = not before.green and _phase(before) == _phase(after)
            verdict = Verdict(origin=origin, result="failed", message=trouble(after), differences=inputs)
            yield replace(verdict, result="fails again") if again else verdict
        elif before.failure:
            message = f"before: {trouble(before)}"
            yield Verdict(origin=origin, result="no longer fails", message=message, differences=inputs)


def _phase(port: PortRecord) -> str | None:
    return port.failure.phase if port.failure else None
