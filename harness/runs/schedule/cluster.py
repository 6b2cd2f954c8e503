"""Builds and tests ports on a Dask cluster. Workers share nothing but the shared cache.

A task gets its plan and the port's snapshot, and gives back its record and what it wrote into the run's folder. The
coordinator downloads the distfiles, so that no worker needs a source's credentials.
"""

import io
import itertools
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from harness.errors import HarnessError, HostError
from harness.inputs.snapshot import freeze
from harness.interrupt import pause
from harness.phases.plan import Plan
from harness.phases.progress import Unobserved
from harness.phases.resolution import resolve
from harness.phases.source.fetch import obtain_distfiles
from harness.pool import Pool
from harness.recipe.public import public_port
from harness.runs.build.failure import failure_of
from harness.runs.build.port import Workplace, build_port
from harness.runs.environment import Environment
from harness.runs.jails import jail_for, open_jail
from harness.runs.merge.ports import leading, merge_ports
from harness.runs.schedule.threads import not_built
from harness.runs.schedule.tls import require_protected, security_for
from harness.store import bundle
from harness.store.files import walk
from harness.store.products import Products
from harness.store.records import PortRecord
from harness.store.trace import TRACE, read_trace
from harness.store.tracer import adopt, keep_trace, tracing

CONNECT_SECONDS = 30


def _packed(folder: Path) -> bytes:
    bundle.pack(folder, file := io.BytesIO())
    return file.getvalue()


def work(plan: Plan, files: bytes, environment: Environment) -> tuple[PortRecord, bytes]:
    """The task. It may run twice, if its first worker dies."""
    jail = jail_for(open_jail(environment, print), plan.port.configuration)
    with closing(jail), jail.cache.scratch() as snapshot, jail.cache.scratch() as folder, jail.cache.scratch() as aside:
        if not (jail.cache.shared and jail.cache.shared.writable):
            raise HostError(
                "a worker cannot write to the shared cache", "give each worker the signing key of `harness keys`"
            )
        bundle.unpack(io.BytesIO(files), snapshot)
        plan = replace(plan, port=replace(plan.port, tree=snapshot), settings=replace(plan.settings, needs_tree=True))
        with tracing() as tracer:
            record = build_port(plan, Workplace(jail, Products(jail.cache, aside), folder, Unobserved()))
        keep_trace(tracer, plan.run_id, plan.settings.jobs, folder)
        if not jail.cache.shared.writable:
            raise HostError("a worker cannot write to the shared cache", "see the worker's own output")
        return record, _packed(folder)


class Cluster:
    def __init__(self, client: Any, environment: Environment) -> None:
        self._client, self._environment = client, environment

    @property
    def workers(self) -> int:
        """How many there are now. They come and go, so whoever asks waits a while for the first."""
        deadline = time.monotonic() + CONNECT_SECONDS
        while not (found := self._client.nthreads()):
            if time.monotonic() > deadline:
                address = self._client.scheduler.address
                raise HostError(f"the scheduler {address} has no worker", f"start `dask worker {address} --nthreads 1`")
            pause(0.1)
        for worker in found:
            require_protected(worker)
        return len(found)

    def build(self, plan: Plan, place: Workplace, pool: Pool) -> PortRecord:
        """The coordinator resolves the packages, so that all workers build with those of a local run."""
        port, settings, jail = plan.port, plan.settings, place.jail
        try:
            pins = plan.pins or resolve(plan, jail.for_port({})).pins
            obtain_distfiles(port, jail, place.observer)
        except HarnessError:
            return build_port(plan, place, pool)  # it fails in the same way, with a log that says why
        plan = replace(plan, pins=pins, port=public_port(port))
        with jail.cache.scratch() as scratch:
            freeze(plan.port, scratch)
            files = _packed(scratch)
        sharded = settings.until == "test" and bool(port.recipe.tests) and not settings.selection.shard
        try:
            place.observer.phase(port.origin, "on the cluster")
            first = replace(plan, settings=replace(settings, until="package")) if sharded else plan
            (built,) = self._run([first], files, place)
            if not sharded or not built.green:
                return built
            workers = self.workers
            place.observer.phase(port.origin, f"test, in {workers} shards" if workers > 1 else "test")
            plan = replace(plan, built_by=built.from_run or plan.run_id)
            again = replace(settings, force=False, retest=settings.retest or settings.force)
            parts = [replace(settings.selection, shard=(index + 1, workers)) for index in range(workers)]
            shards = self._run([replace(plan, settings=replace(again, selection=p)) for p in parts], files, place)
        except HarnessError as error:
            failure = failure_of("setup", error)
            return replace(not_built(port, "failed", "the cluster could not run it"), failure=failure)
        merged = merge_ports(shards, port.recipe, settings.selection, place.folder)
        if merged.package is None:
            return merged
        phases = (*built.phases[:-2], *merged.phases[-2:])
        return replace(merged, status=built.status, reason=built.reason, from_run=built.from_run, phases=phases)

    def _run(self, plans: list[Plan], files: bytes, place: Workplace) -> list[PortRecord]:
        submitted = time.monotonic()
        futures = [self._client.submit(work, plan, files, self._environment, pure=False) for plan in plans]
        try:
            turns = itertools.count(1)
            while not all(future.done() for future in futures):
                pause(0.05)
                if next(turns) % 20 == 0:
                    _ = self.workers  # Dask itself would wait for ever once the last has left
            results = [future.result() for future in futures]
        except (HarnessError, KeyboardInterrupt):
            raise
        except Exception as error:  # such as a task whose workers all died
            raise HostError(
                f"the cluster failed: {type(error).__name__}: {error}",
                "see the output of the scheduler and the workers",
            ) from None
        lead = leading([record for record, _ in results]) + 1  # its files are copied last, and so stand
        for number, (record, data) in sorted(enumerate(results, 1), key=lambda item: item[0] == lead):
            with place.jail.cache.scratch() as scratch:
                bundle.unpack(io.BytesIO(data), scratch)
                if trace := read_trace(scratch / TRACE):
                    adopt(trace.spans, submitted)
                (scratch / TRACE).unlink(missing_ok=True)
                copies = [(name, name) for name, entry in walk(scratch) if entry.is_file(follow_symlinks=False)]
                copies += [(record.log, f"shards/{number}/{record.log}")] if len(plans) > 1 else []
                for name, copy in copies:
                    (place.folder / copy).parent.mkdir(parents=True, exist_ok=True)
                    (place.folder / copy).unlink(missing_ok=True)
                    shutil.copyfile(scratch / name, place.folder / copy)
        return [record for record, _ in results]


@contextmanager
def connect(address: str, environment: Environment) -> Iterator[Cluster]:
    """`environment` is how each worker sets itself up."""
    try:
        from distributed import Client
    except ImportError:
        raise HostError("--scheduler needs Dask", "pip install 'ports-harness[cluster]'") from None
    security = security_for(address)
    try:
        client = Client(address, security=security, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise HostError(f"cannot reach the scheduler {address}: {error}", "start `dask scheduler` there") from None
    with client:
        cluster = Cluster(client, environment)
        _ = cluster.workers
        yield cluster
