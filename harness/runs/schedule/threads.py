"""Builds a graph of ports side by side, on one pool of jobs."""

import contextvars
import graphlib
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from harness.interrupt import STOP
from harness.phases.plan import Need, need_of, needs_among
from harness.phases.progress import Observer
from harness.phases.table import NAMES
from harness.pool import Pool
from harness.recipe.graph import needed_ports
from harness.recipe.port import Port
from harness.store.records import PhaseRecord, PortRecord, PortStatus, configured
from harness.store.tracer import span

Builder = Callable[[Port, dict[str, Need], Pool], PortRecord]


def not_built(port: Port, status: PortStatus, reason: str, blocked_by: str | None = None) -> PortRecord:
    phases = tuple(PhaseRecord(name=name, status="skipped") for name in NAMES)
    return PortRecord(
        origin=port.origin,
        version=port.version,
        maintainer=port.recipe.maintainer,
        status=status,
        reason=reason,
        log="",
        phases=phases,
        options=port.options,
        configuration=port.configuration,
        blocked_by=blocked_by,
    )


def build_graph(
    ports: Mapping[str, Port], builder: Builder, cores: int, observer: Observer, records: dict[str, PortRecord]
) -> None:
    """Fill `records`, also when interrupted. A failed build holds up dependants; a failed test none.

    Both are by name. A port is built with those of its own configuration.
    """
    needs = {name: [configured(o, port.configuration) for o in needed_ports(port)] for name, port in ports.items()}
    order = graphlib.TopologicalSorter(needs)
    order.prepare()
    built: dict[str, dict[str, Need]] = defaultdict(dict)  # by configuration and origin
    pool, ready, stop = Pool(cores), deque[str](), threading.Event()
    running: dict[Future[PortRecord], str] = {}

    spans: dict[str, int] = {}

    def build(name: str, needed: dict[str, Need]) -> PortRecord:
        STOP.set(stop)
        with span("port", name, (spans[other] for other in needs[name])) as own:
            spans[name] = own.id
            return builder(ports[name], needed, pool)

    def finish(record: PortRecord) -> None:
        records[record.name] = record
        if record.package:
            built[record.configuration][record.origin] = need_of(ports[record.name], record.package)
        order.done(record.name)
        observer.finished(record)

    with ThreadPoolExecutor(cores) as threads:
        try:
            while order.is_active():
                ready.extend(order.get_ready())
                with pool.ledger() as ledger:
                    ledger.ports = min(cores, len(running) + len(ready))
                while ready and len(running) < cores:
                    port = ports[name := ready.popleft()]
                    peers = built[port.configuration]
                    if lacking := [other for other in needs[name] if ports[other].origin not in peers]:
                        finish(not_built(port, "skipped", f"it needs {lacking[0]}, which was not built", lacking[0]))
                    else:
                        needed = needs_among(needed_ports(port), peers)
                        running[threads.submit(contextvars.copy_context().run, build, name, needed)] = name
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    del running[future]
                    finish(record := future.result())
                    if record.status == "interrupted":  # not by a signal, which would have come to this thread
                        raise KeyboardInterrupt
        except BaseException:
            stop.set()
            for future in running:
                if future.exception() is None:
                    finish(future.result())
            raise
