"""Joins the runs of all shards into one."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError, PortError
from harness.recipe.tree import load_port
from harness.runs.catalog import mark_latest, new_run, write_run
from harness.runs.folder import TREE
from harness.runs.merge.ports import merge_ports
from harness.runs.run import Run
from harness.store.files import walk
from harness.store.records import PortRecord, RunRecord
from harness.suites.session import Selection


def _check(runs: Sequence[Run]) -> None:
    first = runs[0]
    for run in runs:
        if run.record.shard is None or first.record.shard is None:
            raise InputError(f"{run.folder}: is no shard", "run the tests with --shard I/N")
        facts = [
            (r.selection[:-1], r.record.shard and r.record.shard[1], [p.origin for p in r.record.ports])
            for r in (first, run)
        ]
        if facts[0] != facts[1]:
            raise InputError(f"{run.folder} and {first.folder} are not of one set: their ports, flags or N differ")
        for one, other in zip(first.record.ports, run.record.ports, strict=True):
            if one.key and other.key and one.key != other.key:
                hint = "give all shards one commit and, with --locked, the same packages"
                raise InputError(f"{run.folder} and {first.folder} tested different builds of {one.origin}", hint)
    found = Counter(run.record.shard for run in runs if run.record.shard)
    for (index, count), times in found.items():
        if times > 1:
            raise InputError(f"shard {index}/{count} is there {times} times", "keep one run of each shard")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if (index, count) not in found]:
        raise PortError(
            f"shard {', '.join(missing)} is missing, so its tests have no result", "run it, and merge again"
        )


def merge_runs(runs: Sequence[Run], logs: Path) -> tuple[RunRecord, Path]:
    _check(runs)
    runs = sorted(runs, key=lambda run: run.record.shard or (0, 0))
    first = runs[0].record
    selection = Selection(drivers=first.drivers, keywords=first.keywords, full=first.full)
    recipes = {port.origin: load_port(runs[0].folder / TREE, port.origin).recipe for port in first.ports if port.log}
    folder = new_run(logs)
    for number, run in enumerate(runs, 1):
        _copy(run, number, folder)
    ports: list[PortRecord] = []
    for shards in zip(*(run.record.ports for run in runs), strict=True):
        recipe = recipes.get(shards[0].origin)
        ports.append(merge_ports(shards, recipe, selection) if recipe else shards[0])
        lead = next((run for run, shard in zip(runs, shards, strict=True) if not shard.green), runs[0])
        if log := lead.file(ports[-1].log):
            shutil.copyfile(log, folder / log.name)
    interrupted = any(run.record.outcome == "interrupted" for run in runs)
    record = replace(
        first,
        outcome="interrupted" if interrupted else "pass" if all(port.green for port in ports) else "fail",
        ports=tuple(ports),
        id=folder.name,
        command="merge",
        seconds=max(run.record.seconds for run in runs),
        shard=None,
    )
    write_run(folder, record)
    mark_latest(folder)
    return record, folder


def _copy(run: Run, number: int, folder: Path) -> None:
    """Logs go below `shards/`. Of the other files, which are alike in all shards, the first stands."""
    logs = {port.log for port in run.record.ports}
    for name, entry in walk(run.folder):
        target = folder / (f"shards/{number}/{name}" if name in logs else name)
        if (
            entry.is_file(follow_symlinks=False)
            and not target.exists()
            and not name.startswith(("report/", "summary.md"))
        ):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(entry.path, target)
