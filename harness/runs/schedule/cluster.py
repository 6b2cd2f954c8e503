"""Builds and tests ports on a Dask cluster. Workers share nothing but the shared cache.

A task gets its plan and the port's files, and gives back its record and what it wrote into the run's folder.
"""

import functools
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from harness.engines.choose import open_engine
from harness.errors import HarnessError, HostError
from harness.inputs.build import gather
from harness.interrupt import pause
from harness.jail.base import Base
from harness.jail.jail import Jail
from harness.phases.plan import Lease, Observer, Plan
from harness.runs import folder as run_folder
from harness.runs.build.port import build_port
from harness.runs.merge.ports import merge_ports
from harness.runs.schedule.threads import not_built
from harness.runs.schedule.tls import require_protected, security_for
from harness.store import bundle
from harness.store.cache import Cache
from harness.store.files import walk
from harness.store.records import Failure, PortRecord
from harness.store.shared import SharedCache

CONNECT_SECONDS = 30


class Site(NamedTuple):
    """How each worker sets itself up."""

    shared_cache: str
    engine: str
    base_image: str | None


class _Unwatched:
    def phase(self, origin: str, name: str) -> None:
        pass

    def progress(self, origin: str, text: str, share: float | None = None) -> None:
        pass

    def finished(self, record: PortRecord) -> None:
        pass


def _packed(folder: Path) -> bytes:
    bundle.pack(folder, file := io.BytesIO())
    return file.getvalue()


def work(plan: Plan, files: bytes, site: Site) -> tuple[PortRecord, bytes]:
    """The task. It may run twice, if its first worker dies."""
    os.umask(0o022)
    cache = Cache.default()
    cache.shared = SharedCache(site.shared_cache, read_only=False, notify=print)
    base = Base(
        cache, functools.partial(open_engine, site.engine, cache), image=site.base_image, offline=False, notify=print
    )
    with cache.scratch() as inputs, cache.scratch() as folder:
        bundle.unpack(io.BytesIO(files), inputs)
        settings = replace(plan.settings, needs_tree=True)
        plan = replace(plan, port=replace(plan.port, tree=inputs), settings=settings)
        record = build_port(plan, Jail(base), folder, _Unwatched())
        if not cache.shared.writable:
            raise HostError("a worker cannot write to the shared cache", "see the worker's own output")
        return record, _packed(folder)


class Cluster:
    def __init__(self, client: Any, site: Site) -> None:
        self._client, self._site = client, site
        self.workers = len(client.nthreads())

    def build(self, plan: Plan, jail: Jail, folder: Path, observer: Observer, lease: Lease) -> PortRecord:
        """The coordinator resolves the packages, so that all workers build with those of a local run."""
        port, settings = plan.port, plan.settings
        try:
            plan = replace(plan, pins=plan.pins or gather(plan, jail.for_port({})).pins)
        except HarnessError:
            return build_port(plan, jail, folder, observer)  # it fails at once, with a log that says why
        with jail.cache.scratch() as scratch:
            run_folder.keep_port(port, scratch, credentials=True)
            files = _packed(scratch / run_folder.TREE)
        sharded = settings.until == "test" and bool(port.recipe.tests) and not settings.selection.shard
        try:
            observer.phase(port.origin, "on the cluster")
            first = replace(plan, settings=replace(settings, until="package")) if sharded else plan
            (built,) = self._run([first], files, jail, folder)
            if not sharded or not built.green:
                return built
            observer.phase(port.origin, f"test, in {self.workers} shards")
            again = replace(settings, force=False, retest=settings.retest or settings.force)
            parts = [replace(settings.selection, shard=(index + 1, self.workers)) for index in range(self.workers)]
            shards = self._run(
                [replace(plan, settings=replace(again, selection=p)) for p in parts], files, jail, folder
            )
        except HarnessError as error:
            failure = Failure(phase="setup", message=error.message, hint=error.hint, host_fault=error.exit_code == 3)
            return replace(not_built(port, "failed", "the cluster could not run it"), failure=failure)
        merged = merge_ports(shards, port.recipe, settings.selection, folder)
        if merged.package is None:
            return merged
        phases = (*built.phases[:-2], *merged.phases[-2:])
        return replace(merged, status=built.status, reason=built.reason, from_run=built.from_run, phases=phases)

    def _run(self, plans: list[Plan], files: bytes, jail: Jail, folder: Path) -> list[PortRecord]:
        futures = [self._client.submit(work, plan, files, self._site, pure=False) for plan in plans]
        try:
            while not all(future.done() for future in futures):
                pause(0.05)
            results = [future.result() for future in futures]
        except (HarnessError, KeyboardInterrupt):
            raise
        except Exception as error:  # such as a task whose workers all died
            raise HostError(f"the cluster failed: {type(error).__name__}: {error}") from None
        # The files of the shard that merge_ports puts first are copied last, and so stand.
        for number, (record, data) in sorted(enumerate(results, 1), key=lambda item: (not item[1][0].green, -item[0])):
            with jail.cache.scratch() as scratch:
                bundle.unpack(io.BytesIO(data), scratch)
                names = [(name, name) for name, entry in walk(scratch) if entry.is_file(follow_symlinks=False)]
                for name, copy in (
                    *names,
                    *([(record.log, f"shards/{number}/{record.log}")] if len(plans) > 1 else []),
                ):
                    (folder / copy).parent.mkdir(parents=True, exist_ok=True)
                    (folder / copy).unlink(missing_ok=True)
                    shutil.copyfile(scratch / name, folder / copy)
        return [record for record, _ in results]


@contextmanager
def connect(address: str, site: Site) -> Iterator[Cluster]:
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
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise HostError(
                f"the scheduler {address} has no worker", f"start `dask worker {address} --nthreads 1`"
            ) from None
        for worker in client.nthreads():
            require_protected(worker)
        yield Cluster(client, site)
