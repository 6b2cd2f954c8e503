"""A port's tree as a phase left it: from the cache, or else built that far."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.errors import HarnessError, HostError, InputError, PortError
from harness.inputs.build import gather
from harness.jail.jail import Jail
from harness.phases.plan import Lease, Observer, Plan
from harness.phases.table import POSITION, between
from harness.recipe.graph import needed_ports
from harness.runs.build import stored
from harness.runs.build.port import build_port
from harness.runs.execute import Request, run_ports
from harness.runs.schedule.threads import not_built
from harness.store.records import PortRecord


class State(NamedTuple):
    plan: Plan
    phase: str
    key: str
    work: Path
    modules: Path
    failed: bool = False
    built: Path | None = None


def error_of(record: PortRecord) -> HarnessError:
    if (failure := record.failure) is None:
        return PortError(f"{record.origin}: {record.status}: {record.reason}")
    kind = HostError if failure.host_fault else PortError
    return kind(f"{record.origin} failed in {failure.phase}: {failure.message}", failure.hint)


def visit_plans(request: Request, jail: Jail, observer: Observer, visit: Callable[[Plan, Path], object]) -> None:
    """Call `visit` with each port's plan and a scratch run folder. Only the ports that others need are built."""
    needed = {origin for port in request.ports.values() for origin in needed_ports(port)}

    def builder(plan: Plan, jail: Jail, folder: Path, observer: Observer, lease: Lease) -> PortRecord:
        visit(plan, folder)
        if plan.port.origin not in needed:
            return not_built(plan.port, "skipped", "only visited")
        return build_port(
            replace(plan, settings=replace(plan.settings, until="package")), jail, folder, observer, lease
        )

    with jail.cache.scratch() as logs:
        record, _ = run_ports(replace(request, logs=logs), jail, observer, builder=builder)
    if record.outcome == "interrupted":
        raise KeyboardInterrupt
    for port in record.ports:
        if port.failure:
            raise error_of(port)


def reach(request: Request, jail: Jail, observer: Observer, phase: str, *, or_earlier: bool = False) -> State:
    """The state of the request's one port. `or_earlier` accepts that of an earlier phase which failed."""
    if POSITION[phase] < POSITION["extract"]:
        raise InputError(f"there is no source yet in the phase {phase}", "choose extract or a later phase")
    states: list[State] = []

    def visit(plan: Plan, folder: Path) -> None:
        if plan.port.origin not in request.wanted:
            return None
        last = stored.last_build(jail.cache, plan.port.origin)
        if found := _find(plan, jail, phase, failed=last is not None and last.failed == phase):
            return states.append(found)
        until = "package" if POSITION[phase] > POSITION["package"] else _last_change(phase)
        settings = replace(plan.settings, until=until, force=False, needs_tree=True)
        record = build_port(replace(plan, settings=settings), jail, folder, observer)
        if record.status == "interrupted":
            raise KeyboardInterrupt
        if last:  # looking at an earlier phase must not change where the next shell opens
            stored.remember(jail.cache, plan.port.origin, last)
        stopped = record.failure.phase if record.failure else phase
        usable = (stopped == phase or or_earlier) and POSITION[stopped] >= POSITION["extract"]
        if not usable or not (found := _find(plan, jail, stopped, failed=record.failure is not None)):
            raise error_of(record)
        return states.append(found)

    visit_plans(replace(request, settings=replace(request.settings, until="package")), jail, observer, visit)
    return states[0]


def _last_change(phase: str) -> str:
    return [step.name for step in between("extract", phase) if step.changes_tree][-1]


def _find(plan: Plan, jail: Jail, phase: str, *, failed: bool) -> State | None:
    cache, inputs = jail.cache, gather(plan, jail.for_port(plan.pins))
    key = inputs.key(_last_change(phase))
    if failed and phase == _last_change(phase) and (found := cache.find("failures", key)):
        return State(plan, phase, key, found / stored.WORK, found / stored.MODULES, failed=True)
    if POSITION[phase] >= POSITION["stage"] and (built := cache.find("builds", inputs.key())):
        package = stored.read_facts(built).package
        assert package
        work, modules = cache.find("trees", package.sha256), cache.find("modules", package.sha256)
        if work and modules:
            return State(plan, phase, key, work, modules, built=built)
    if POSITION[phase] <= POSITION["package"] and (found := cache.find("snapshots", key)):
        return State(plan, phase, key, found / "state" / stored.WORK, found / "state" / stored.MODULES)
    return None
