"""One run: a snapshot of its ports, built into a folder, and its record."""

import os
import platform
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.errors import HarnessError, as_harness_error
from harness.inputs.snapshot import freeze
from harness.jail.jail import Jail
from harness.phases.plan import Need, Plan, limits_of
from harness.phases.progress import Observer, tell_test
from harness.pool import Pool
from harness.recipe.port import Port
from harness.runs.build.failure import failure_of
from harness.runs.build.port import Workplace, build_port
from harness.runs.catalog import mark_latest, open_run, write_run
from harness.runs.folder import keep_port, write_index
from harness.runs.jails import jail_for
from harness.runs.matrix import configurations
from harness.runs.request import Planner, Request
from harness.runs.run import PROFILE, Run
from harness.runs.schedule.threads import build_graph, not_built
from harness.store.files import write_json
from harness.store.needs import remember_folders
from harness.store.products import Products
from harness.store.records import BaselineEdit, Host, PortRecord, RunRecord, configured
from harness.store.tracer import keep_trace, perhaps_installing, tracing
from harness.suites.baselines.edits import apply_edits

PortBuilder = Callable[[Plan, Workplace, Pool], PortRecord]


def run_ports(
    request: Request,
    jail: Jail,
    observer: Observer,
    *,
    builder: PortBuilder = build_port,
    slots: int | None = None,
    opened: Run | None = None,
) -> Run:
    """An interrupt ends the run early, with a record that says so.

    `slots` is how many ports may build at once, and `opened` a run that the caller has begun and goes on holding.
    """
    with ExitStack() as stack:
        tracer = stack.enter_context(tracing())
        with nullcontext() if jail.base.is_made else perhaps_installing("the base system"):
            planner = Planner(request, jail)
            host = describe_host(jail_for(jail, configurations(request.settings)[0].name).architecture)
        remember_folders(jail.cache, *{port.home for port in request.ports.values()}, request.logs_folder)
        run = opened or stack.enter_context(open_run(request.logs_folder, request.command))
        folder, started = run.folder, time.monotonic()
        asked = replace(_as_asked(run.record, request), notes=(*request.notes, *planner.notes))
        records: dict[str, PortRecord] = {}
        applied: dict[str, tuple[BaselineEdit, ...]] = {}
        record = replace(asked, ports=_in_order(request, planner, records), host=host)
        write_run(folder, record)  # what a killed run leaves
        try:
            if device := request.settings.selection.device:
                write_json(folder / PROFILE, device)
            scratch = stack.enter_context(jail.cache.scratch())
            frozen = {origin: freeze(port, scratch / "snapshot", jail.cache) for origin, port in request.ports.items()}
            ports = {name: _as_frozen(port, frozen[port.origin]) for name, port in planner.ports.items()}
            products = Products(jail.cache, scratch / "products")
            places = {
                name: Workplace(jail_for(jail, name), products, folder, _Naming(observer, name) if name else observer)
                for name in {port.configuration for port in ports.values()}
            }

            def build(port: Port, needs: dict[str, Need], pool: Pool) -> PortRecord:
                return builder(planner.plan(port, needs, run.id), places[port.configuration], pool)

            for port in frozen.values():
                keep_port(port, folder)
            build_graph(ports, build, slots or request.settings.jobs, observer, records)
            for name, built in records.items():  # the one thing that a run writes to the user's tree
                applied[name] = apply_edits(request.ports[built.origin].folder, built.baseline_edits, folder)
            green = all(port.green for port in (*records.values(), *request.set_aside))
            record = replace(record, outcome="pass" if green else "fail")
        except KeyboardInterrupt:
            record = replace(record, outcome="interrupted")
        except (HarnessError, OSError) as error:
            record = replace(record, outcome="fail", failure=failure_of("setup", as_harness_error(error)))
        finally:
            records = {name: replace(port, baseline_edits=applied.get(name, ())) for name, port in records.items()}
            done, engine = _in_order(request, planner, records), next(iter(jail.base.engines), None)
            used = engine.name if engine else next((port.engine for port in done if port.engine), "")
            host = replace(host, engine=used, guarantees_off=engine.guarantees_off if engine else ())
            record = replace(record, ports=done, seconds=round(time.monotonic() - started, 3), host=host)
            write_index(folder, record.ports)
            write_run(folder, record)
            keep_trace(tracer, run.id, request.settings.jobs, folder)
            mark_latest(folder)
    return Run(folder, record)


class _Naming(NamedTuple):
    """Tells an observer of a port by its name in a configuration."""

    observer: Observer
    configuration: str

    def phase(self, origin: str, name: str) -> None:
        self.observer.phase(configured(origin, self.configuration), name)

    def progress(self, origin: str, text: str, share: float | None = None) -> None:
        self.observer.progress(configured(origin, self.configuration), text, share)

    def test_ended(self, origin: str, suite: str, name: str, status: str) -> None:
        tell_test(self.observer, configured(origin, self.configuration), suite, name, status)

    def finished(self, record: PortRecord) -> None:
        self.observer.finished(record)


def _as_frozen(port: Port, frozen: Port) -> Port:
    """All configurations share one snapshot."""
    own = port.recipe
    recipe = replace(frozen.recipe, depends=own.depends, drivers=own.drivers, coverage=own.coverage)
    return replace(frozen, recipe=recipe, configuration=port.configuration)


def _in_order(request: Request, planner: Planner, records: dict[str, PortRecord]) -> tuple[PortRecord, ...]:
    ports = planner.ports.items()
    tried = (records.get(name) or not_built(port, "interrupted", "the run ended first") for name, port in ports)
    return (*tried, *request.set_aside)


def _as_asked(record: RunRecord, request: Request) -> RunRecord:
    selection = request.settings.selection
    return replace(
        record,
        commit=commit_of(request.tree),
        full=selection.full,
        keywords=selection.keywords,
        drivers=(*selection.drivers, *(Path(file).stem for file in selection.driver_files)),
        shard=selection.shard,
        validate=selection.validate,
        checks=selection.checks,
        profile=selection.device.name if selection.device else None,
        line_coverage=selection.line_coverage,
        wanted=tuple(sorted(request.wanted)),
        until=request.settings.until,
        limits=limits_of(request.settings),
    )


def describe_host(architecture: str) -> Host:
    processor = platform.machine()
    with suppress(OSError), open("/proc/cpuinfo") as file:
        if found := re.search(r"^model name\s*: (.+)", file.read(4096), re.MULTILINE):
            processor = found[1]
    return Host(processor=processor, cores=len(os.sched_getaffinity(0)), architecture=architecture)


def commit_of(tree: Path) -> str | None:
    if not any((folder / ".git").exists() for folder in (tree, *tree.parents)):
        return None
    with suppress(OSError):
        done = subprocess.run(["git", "-C", str(tree), "rev-parse", "HEAD"], capture_output=True, text=True)
        return None if done.returncode else done.stdout.strip()
    return None
