"""A port's tree as a phase left it: from the cache, or else built that far."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.errors import HarnessError, HostError, InputError, PortError
from harness.jail.configuration import Configuration
from harness.jail.jail import Jail
from harness.phases.context import MODULES, WORK
from harness.phases.plan import Plan
from harness.phases.progress import Observer
from harness.phases.resolution import resolve
from harness.phases.result import Built
from harness.phases.table import POSITION, changing_phases
from harness.pool import Pool
from harness.recipe.graph import needed_ports
from harness.runs.build import stored
from harness.runs.build.port import Workplace, build_port
from harness.runs.execute import run_ports
from harness.runs.matrix import only_configuration, with_packages
from harness.runs.request import Request
from harness.runs.schedule.threads import not_built
from harness.store.records import BAD_INPUT, Failure, PortRecord


class State(NamedTuple):
    plan: Plan  # with the port as it lies in the user's tree
    phase: str
    key: str
    work: Path
    modules: Path
    failed: bool = False
    built: Built | None = None


def _error_of(subject: str, failure: Failure) -> HarnessError:
    kind = HostError if failure.host_fault else InputError if failure.kind == BAD_INPUT else PortError
    return kind(f"{subject} failed in {failure.phase}: {failure.message}", failure.hint)


def visit_plans(request: Request, jail: Jail, observer: Observer, visit: Callable[[Plan, Workplace], object]) -> None:
    """Call `visit` with each port's plan, in a run that is not kept. Only the ports that others need are built."""
    needed = {origin for port in request.ports.values() for origin in needed_ports(port)}
    errors: list[HarnessError] = []

    def builder(plan: Plan, place: Workplace, pool: Pool) -> PortRecord:
        try:
            visit(plan, place)
        except HarnessError as error:
            errors.append(error)
            raise
        if plan.port.origin not in needed:
            return not_built(plan.port, "skipped", "only visited")
        return build_port(plan, place, pool)

    with jail.cache.scratch() as logs:
        request = replace(request, logs=logs, settings=replace(request.settings, until="package", incremental=False))
        record = run_ports(request, jail, observer, builder=builder).record
    if errors:
        raise errors[0]
    if record.outcome == "interrupted":
        raise KeyboardInterrupt
    for subject, failure in (("the run", record.failure), *((port.name, port.failure) for port in record.ports)):
        if failure:
            raise _error_of(subject, failure)


def reach(request: Request, jail: Jail, observer: Observer, phase: str, *, or_earlier: bool = False) -> State:
    """The state of the request's one port. `or_earlier` accepts that of an earlier phase which failed."""
    if POSITION[phase] < POSITION["extract"]:
        raise InputError(f"there is no source yet in the phase {phase}", "choose extract or a later phase")
    states: list[State] = []
    configuration = Configuration.named(only_configuration(request.settings))

    def visit(plan: Plan, place: Workplace) -> None:
        if plan.port.origin in request.wanted:
            state = _reach(plan, place, phase, or_earlier=or_earlier)
            own = with_packages(request.ports[plan.port.origin], configuration)
            states.append(state._replace(plan=replace(plan, port=own)))

    visit_plans(request, jail, observer, visit)
    return states[0]


def _reach(plan: Plan, place: Workplace, phase: str, *, or_earlier: bool) -> State:
    jail, port = place.jail, plan.port
    last = stored.last_build(jail.cache, port.slug)
    if found := _find(plan, jail, phase, failed=last is not None and last.failed == phase):
        return found
    until = "package" if POSITION[phase] > POSITION["package"] else changing_phases(phase)[-1]
    record = build_port(
        replace(plan, settings=replace(plan.settings, until=until, force=False, needs_tree=True)), place
    )
    if record.status == "interrupted":
        raise KeyboardInterrupt
    if last:  # looking at an earlier phase must not change where the next shell opens
        stored.remember(jail.cache, port.slug, last)
    stopped = record.failure.phase if record.failure else phase
    usable = (stopped == phase or or_earlier) and POSITION[stopped] >= POSITION["extract"]
    if usable and (found := _find(plan, jail, stopped, failed=record.failure is not None)):
        return found
    if record.failure:
        raise _error_of(port.origin, record.failure)
    raise HostError(f"the build of {port.origin} vanished from the cache", "run the command again, which makes it anew")


def _find(plan: Plan, jail: Jail, phase: str, *, failed: bool) -> State | None:
    cache, inputs, changed_last = jail.cache, resolve(plan, jail.for_port(plan.pins)).inputs, changing_phases(phase)[-1]
    key = inputs.key(changed_last)
    if failed and phase == changed_last and (found := cache.find("failures", key)):
        return State(plan, phase, key, found / WORK, found / MODULES, failed=True)
    finished = stored.find_stored(cache, "builds", inputs.key()) if POSITION[phase] >= POSITION["stage"] else None
    if finished and (built := finished.result.built):
        work, modules = cache.find("trees", built.id), cache.find("modules", built.id)
        if work and modules:
            return State(plan, phase, key, work, modules, built=built)
    if POSITION[phase] <= POSITION["package"] and (found := cache.find("unfinished", key)):
        return State(plan, phase, key, found / stored.STATE / WORK, found / stored.STATE / MODULES)
    return None
