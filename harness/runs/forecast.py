"""A dry run: what would be built, and why."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from harness.errors import PortError
from harness.jail.jail import Jail
from harness.phases.plan import Need, need_of, needs_among
from harness.phases.resolution import resolve
from harness.recipe.graph import BUILD_KINDS, dependencies, needed_ports
from harness.recipe.port import is_port
from harness.runs.build.resume import find_start
from harness.runs.jails import jail_for
from harness.runs.request import Planner, Request
from harness.store.records import Record, configured


class Forecast(Record, frozen=True, kw_only=True):
    origin: str
    version: str
    action: Literal["build", "cached"]
    reason: str
    configuration: str = ""

    @property
    def name(self) -> str:
        return configured(self.origin, self.configuration)


def forecast(request: Request, jail: Jail) -> Iterator[Forecast]:
    planner = Planner(request, jail)
    for note in planner.notes:
        jail.base.notify(note)
    built: dict[str, dict[str, Need]] = defaultdict(dict)  # by configuration and origin
    for port in planner.ports.values():
        origin, needs, jail = port.origin, built[port.configuration], jail_for(jail, port.configuration)
        plan = planner.plan(port, needs_among(needed_ports(port), needs), "")
        ports, _ = plan.closure(filter(is_port, dependencies(port, BUILD_KINDS)))
        package = None
        if unknown := [other for other in ports if not needs[other].payload]:
            reason = f"it needs {unknown[0]}, which would be built"
        else:
            try:
                start = find_start(jail.cache, plan, resolve(plan, jail.for_port(plan.pins)).inputs)
                reason, package = str(start), start.earlier.facts.package if start.earlier else None
            except PortError as error:
                reason = f"it would fail: {error.message}"
        needs[origin] = need_of(port, package)
        yield Forecast(
            origin=origin,
            version=port.version,
            action="cached" if package else "build",
            reason=reason,
            configuration=port.configuration,
        )
