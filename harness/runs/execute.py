"""One run: a folder, a graph of ports built into it, and its record."""

import os
import platform
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from harness import __version__
from harness.errors import InputError
from harness.jail.jail import Jail
from harness.jail.locks import LOCK, read_lock, request_of
from harness.phases.plan import Lease, Need, Observer, Plan, Settings
from harness.phases.prepare.sanity import check_port
from harness.phases.table import POSITION
from harness.recipe.graph import needed_ports
from harness.recipe.port import Port
from harness.runs import folder as run_folder
from harness.runs.build.port import build_port
from harness.runs.catalog import mark_latest, new_run, write_run
from harness.runs.schedule.threads import build_graph, not_built
from harness.store.records import DebianPackage, Host, Outcome, PortRecord, Record, RunRecord
from harness.suites.run import check_suites

PortBuilder = Callable[[Plan, Jail, Path, Observer, Lease], PortRecord]


class Request(Record, frozen=True, kw_only=True):
    """What the user asked for."""

    tree: Path
    ports: dict[str, Port]  # each after those that it needs
    wanted: frozenset[str]  # the others are only built, to serve these
    settings: Settings
    command: str = "build"
    locked: bool = False
    logs: Path | None = None  # by default the tree's


class Planner:
    """Checks a request before anything starts, and gives each port its plan."""

    def __init__(self, request: Request, jail: Jail) -> None:
        self._request = request
        self._needed = {origin for port in request.ports.values() for origin in needed_ports(port)}
        for port in request.ports.values():
            check_port(port)
            if self.settings(port).until == "test":
                check_suites(port, request.settings.selection)
        self._pins = {origin: _pins(port, jail) for origin, port in request.ports.items() if request.locked}

    def settings(self, port: Port) -> Settings:
        settings = self._request.settings
        if port.origin not in self._request.wanted:
            return replace(settings, until="package", force=False, cache=True, clock_days=0)
        if port.origin in self._needed and POSITION[settings.until] < POSITION["package"]:
            return replace(settings, until="package")
        return settings

    def plan(self, port: Port, needs: dict[str, Need], run_id: str) -> Plan:
        pins = self._pins.get(port.origin, {})
        return Plan(port=port, settings=self.settings(port), needs=needs, pins=pins, run_id=run_id)


def _pins(port: Port, jail: Jail) -> dict[str, tuple[DebianPackage, ...]]:
    path, hint = port.folder / LOCK, f"run `harness lock {port.origin}`"
    if not path.exists():
        raise InputError(f"--locked, and {path} does not exist", hint)
    lock = read_lock(path)
    if lock.architecture != jail.architecture:
        raise InputError(f"{path}: is for {lock.architecture}, and this host is {jail.architecture}", hint)
    if not lock.roots:
        raise InputError(f"{path}: pins nothing", hint)
    return {request_of(request.split()): packages for request, packages in lock.pins().items()}


def run_ports(
    request: Request, jail: Jail, observer: Observer, *, builder: PortBuilder = build_port, slots: int | None = None
) -> tuple[RunRecord, Path]:
    """An interrupt ends the run early, with a record that says so. `slots` is how many ports may build at once."""
    planner, started = Planner(request, jail), time.time()
    host = describe_host(jail)
    folder = new_run(request.logs or request.tree / "logs")
    selection = request.settings.selection
    blank = RunRecord(
        outcome="interrupted",
        id=folder.name,
        command=request.command,
        started=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started)),
        harness=__version__,
        commit=_commit(request.tree),
        host=host,
        full=selection.full,
        keywords=selection.keywords,
        drivers=(*selection.drivers, *(Path(file).stem for file in selection.driver_files)),
        shard=selection.shard,
        validate=selection.validate,
        wanted=tuple(sorted(request.wanted)),
        until=request.settings.until,
    )
    records: dict[str, PortRecord] = {}

    def current(outcome: Outcome) -> RunRecord:
        ports = tuple(
            records.get(origin) or not_built(port, "interrupted", "the run ended first")
            for origin, port in request.ports.items()
        )
        engine = jail.base.opened
        used = engine.name if engine else next((port.engine for port in ports if port.engine), "")
        facts = replace(host, engine=used, guarantees_off=engine.guarantees_off if engine else ())
        return replace(blank, outcome=outcome, ports=ports, seconds=round(time.time() - started, 3), host=facts)

    def build(port: Port, needs: dict[str, Need], lease: Lease) -> PortRecord:
        run_folder.keep_port(port, folder)
        return builder(planner.plan(port, needs, folder.name), jail, folder, observer, lease)

    outcome: Outcome = "interrupted"
    write_run(folder, current(outcome))  # what a killed run leaves
    try:
        with suppress(KeyboardInterrupt):
            build_graph(request.ports, build, slots or request.settings.jobs, observer, records)
            outcome = "pass" if all(record.green for record in records.values()) else "fail"
    finally:
        record = current(outcome)
        run_folder.write_index(folder, record.ports)
        write_run(folder, record)
        mark_latest(folder)
    return record, folder


def describe_host(jail: Jail) -> Host:
    processor = platform.machine()
    with suppress(OSError), open("/proc/cpuinfo") as file:
        if found := re.search(r"^model name\s*: (.+)", file.read(4096), re.MULTILINE):
            processor = found[1]
    return Host(processor=processor, cores=len(os.sched_getaffinity(0)), architecture=jail.architecture)


def _commit(tree: Path) -> str | None:
    if not any((folder / ".git").exists() for folder in (tree, *tree.parents)):
        return None
    with suppress(OSError):
        done = subprocess.run(["git", "-C", str(tree), "rev-parse", "HEAD"], capture_output=True, text=True)
        return None if done.returncode else done.stdout.strip()
    return None
