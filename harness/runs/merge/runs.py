"""Joins the runs of all shards into one."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError, PortError
from harness.recipe.tree import load_port
from harness.runs.catalog import find_run, locate_run, mark_latest, new_run, run_at, run_folders, runs_below, write_run
from harness.runs.folder import PACKAGES, TREE, write_index
from harness.runs.matrix import without_drivers
from harness.runs.merge.differences import ALIKE_HINT, check_set, differences
from harness.runs.merge.ports import leading, merge_ports
from harness.runs.run import RECORD, Run
from harness.store.files import inside, walk
from harness.store.records import PortRecord
from harness.suites.session import Selection

# These speak of one shard's verdict, which is not that of the whole.
_EXPORTS = ("junit.xml", "results.csv", "findings.sarif", "coverage.info", "coverage.xml")
_OF_ONE_SHARD = (RECORD, f"{PACKAGES}/Packages", *_EXPORTS, "summary.md", "report", "trace.json")


def _shard(name: str | Path, logs: Path, into: Path, tree: Path | None) -> Path:
    with suppress(InputError):
        if folder := run_at(name, logs) or run_at(name, into) or locate_run(name, logs, tree):
            return folder
    return find_run(name, into if run_folders(into) else logs, tree)


def merge_runs(given: Iterable[str | Path], logs: Path, into: Path, tree: Path | None = None) -> Run:
    """Each of `given` is a shard's run, its name in `logs` or `into`, or a folder that holds some.

    The joined run is a new one in `into`. Nothing is written if the shards do not add up.
    """
    found = (runs_below(Path(each)) or [_shard(each, logs, into, tree)] for each in given)
    folders = {folder for some in found for folder in some}
    if not folders:
        raise InputError("there is nothing to merge", "give the run of each shard")
    runs: list[Run] = []
    for run in sorted(map(Run.read, sorted(folders)), key=lambda run: run.record.shard or (0, 0)):
        if all(run.record != other.record for other in runs):  # a zip file has a copy in the place of `latest`
            runs.append(run)
    check_set(runs)
    joined = [_join(port.name, runs) for port in runs[0].record.ports]
    ports = tuple(port for port, _ in joined)
    folder = new_run(into)
    for port, lead in joined:
        _copy(lead, _own_files(port), folder)
    for number, run in enumerate(runs, 1):
        logs_of_ports = [port.log for port in run.record.ports]
        _copy(run, logs_of_ports, folder / f"shards/{number}")
        _copy(run, (name for name, _ in walk(run.folder) if not _of_one_shard(name)), folder)
    interrupted = any(run.record.outcome == "interrupted" for run in runs)
    record = replace(
        runs[0].record,
        outcome="interrupted" if interrupted else "pass" if all(port.green for port in ports) else "fail",
        ports=ports,
        id=folder.name,
        command="merge",
        seconds=max(run.record.seconds for run in runs),
        shard=None,
        notes=tuple(dict.fromkeys(note for run in runs for note in run.record.notes)),
    )
    merged = Run(folder, record)
    # A pipeline may leave the packages out of what it hands on.
    write_index(folder, tuple(port for port in ports if port.green and port.package and merged.file(port.package.path)))
    write_run(folder, record)
    mark_latest(folder)
    return merged


def _join(name: str, runs: Sequence[Run]) -> tuple[PortRecord, Run]:
    """The port's record, and the run that has its files."""
    shards = [next(port for port in run.record.ports if port.name == name) for run in runs]
    if unlike := differences(shards):
        raise PortError(f"the shards of {name} do not add up: " + "\n".join(unlike), ALIKE_HINT)
    at = leading(shards)
    lead, flags = runs[at], runs[at].record
    if not shards[at].log:  # it never started, so its run has no copy of its recipe
        return shards[at], lead
    recipe = load_port(lead.folder / TREE, shards[at].origin).recipe
    used = {suite.driver for shard in shards for suite in shard.suites} - {None}
    if shards[at].configuration and used and not flags.drivers:  # its base may lack a driver of the recipe
        recipe = without_drivers(recipe, set(recipe.drivers) - used)
    selection = Selection(
        drivers=flags.drivers,
        keywords=flags.keywords,
        full=flags.full,
        validate=flags.validate,
        checks=flags.checks,
        profile=flags.profile,
        line_coverage=flags.line_coverage,
    )
    return merge_ports(shards, recipe, selection, lead.folder), lead


def _own_files(port: PortRecord) -> list[str]:
    package = (port.package.path, port.package.sbom, port.package.wheel) if port.package else ()
    return [name for name in (port.log, port.spirv.manifest, *package) if name]


def _of_one_shard(name: str) -> bool:
    return name in _OF_ONE_SHARD or name.partition("/")[0] in _OF_ONE_SHARD


def _copy(run: Run, names: Iterable[str], folder: Path) -> None:
    """A file that is there already stands. Runs come from other machines, so no name or link may lead out."""
    for name in names:
        source, target = inside(run.folder, name), inside(folder, name)
        if source is None or target is None or os.path.lexists(folder / name):
            continue
        if name.startswith(f"{TREE}/") and (run.folder / name).is_symlink():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.symlink_to(os.readlink(run.folder / name))
        elif source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
