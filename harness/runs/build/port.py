"""From a plan to a port record."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path

from msgspec.structs import replace

from harness.errors import HarnessError, HostError
from harness.jail.jail import Jail
from harness.phases.context import Build
from harness.phases.plan import Lease, Observer, Plan
from harness.phases.table import NAMES, PHASES, POSITION, Phase
from harness.runs import folder as run_folder
from harness.runs.build import stored
from harness.runs.build.failure import as_harness_error, describe
from harness.runs.build.log import PortLog
from harness.runs.build.resume import Start, find_start
from harness.store.files import copy_tree, remove_tree
from harness.store.inputs import stored_form
from harness.store.records import PhaseRecord, PhaseStatus, PortRecord, PortStatus


def build_port(plan: Plan, jail: Jail, folder: Path, observer: Observer, lease: Lease | None = None) -> PortRecord:
    """Take the port through its phases. Its log, package and lock go into the run's folder."""
    try:
        return _attempt(plan, jail, folder, observer, lease)
    except stored.Evicted:
        forced = replace(plan, settings=replace(plan.settings, force=True))
    try:
        record = _attempt(forced, jail, folder, observer, lease)
    except stored.Evicted:
        raise HostError(f"files that {plan.port.origin} needs vanished from the cache", "run again") from None
    return replace(record, reason="its build in the cache was damaged or incomplete")


def _attempt(plan: Plan, jail: Jail, folder: Path, observer: Observer, lease: Lease | None) -> PortRecord:
    with jail.cache.scratch() as scratch, (folder / run_folder.log_name(plan.port)).open("wb", buffering=0) as file:
        log = PortLog(file, plan.port, plan.settings.log_style)
        build = Build(plan, jail.for_port(plan.pins), scratch, folder, log, observer)
        return _Driver(build, lease or (lambda: nullcontext(plan.settings.jobs))).drive()


class _Driver:
    def __init__(self, build: Build, lease: Lease) -> None:
        self._build, self._lease, self._cache = build, lease, build.cache
        self._last = POSITION[build.settings.until]
        self._phases: dict[str, PhaseRecord] = {}
        self._start = Start("its inputs could not be resolved")
        self._planned = False
        self._error: HarnessError | None = None
        self._from_run: str | None = None

    def drive(self) -> PortRecord:
        build, interrupted = self._build, False
        try:
            self._make_package()
            if self._error is None:
                self._run(PHASES[POSITION["test-depends"] : self._last + 1])
            build.log.finish()
            if self._planned and build.settings.cache:
                failed = build.phase if self._error else None
                last = stored.Last(inputs=build.inputs.all, options=build.port.options, failed=failed)
                stored.remember(self._cache, build.port.origin, last)
        except stored.Evicted:
            if build.built and build.settings.cache:
                self._cache.claims.release(build.built.name)  # it is about to be replaced
            raise
        except KeyboardInterrupt:
            interrupted = True
            build.log.line("=>> Interrupted")
        except OSError as error:
            self._error = self._error or as_harness_error(error)
        return self._record(interrupted=interrupted)

    def _make_package(self) -> None:
        build = self._build
        with ExitStack() as stack:
            with suppress(HarnessError):  # it comes again in the phase that it belongs to
                key, self._planned = build.inputs.key(), True
                self._find_start()
                if not self._start.built:
                    with suppress(OSError):
                        _ = build.frozen
                    stack.enter_context(self._cache.lock("building", key))  # another run may be building the same
                    self._find_start()
            self._restore()
            if not build.built:
                self._run(PHASES[len(self._phases) : min(self._last, POSITION["package"]) + 1])
                self._keep()

    def _find_start(self) -> None:
        build = self._build
        whole = self._last >= POSITION["package"]
        self._start = find_start(self._cache, build.port.origin, build.inputs, build.settings, whole=whole)

    def _restore(self) -> None:
        build, earlier = self._build, self._start.built or self._start.snapshot
        if earlier is None:
            return
        facts = stored.read_facts(earlier)
        build.log.line(f"=>> Up to {facts.sections[-1].name}, this is the log of run {facts.run}")
        build.log.replay(earlier / stored.LOG, facts.sections)
        self._phases = {part.name: PhaseRecord(name=part.name, status="cached") for part in facts.sections}
        build.engine_name, build.libraries = facts.engine, dict(facts.libraries)
        if self._start.built:
            build.built, self._from_run = earlier, facts.run
        else:
            copy_tree(earlier / "state", build.state)

    def _run(self, phases: Sequence[Phase]) -> None:
        build, log = self._build, self._build.log
        for phase in phases:
            build.phase, build.deadline_used = phase.name, 0.0
            build.observer.phase(build.port.origin, phase.name)
            with self._lease() if phase.changes_tree or phase.name == "test" else nullcontext(1) as build.jobs:
                started = time.monotonic()
                log.begin(phase.name)
                try:
                    if self._wants_snapshot(phase):
                        remove_tree(build.scratch / "snapshot")
                        copy_tree(build.state, build.scratch / "snapshot/state")
                    phase.function()(build)
                except (HarnessError, OSError) as error:
                    self._error = as_harness_error(error)
            seconds = round(time.monotonic() - started, 3)
            status: PhaseStatus = "failed" if self._error else "succeeded"
            self._phases[phase.name] = PhaseRecord(name=phase.name, status=status, seconds=seconds)
            if self._error:
                log.line(f"===>  Error: {self._error.message}")
            log.end(seconds, succeeded=self._error is None)
            if self._error:
                return

    def _wants_snapshot(self, phase: Phase) -> bool:
        return phase.changes_tree and phase.name != "extract" and self._build.settings.cache

    def _keep(self) -> None:
        """Store the finished build; else the state to resume from, and the tree of a failed phase for `shell`."""
        build, cache = self._build, self._cache
        facts = stored.Stored(
            run=build.plan.run_id,
            engine=build.engine_name,
            sections=tuple(build.log.sections),
            libraries=build.libraries,
        )
        if (packaged := build.packaged) and not self._error:
            record = packaged.record
            for kind, name in (("trees", stored.WORK), ("modules", stored.MODULES)):
                if not cache.find(kind, record.sha256, pull=False):
                    cache.put(kind, record.sha256, build.state / name)
            facts = replace(facts, package=record)
            stored.write_facts(packaged.folder, facts, build.log)
            keep = build.settings.cache
            build.built = cache.put("builds", build.inputs.key(), packaged.folder) if keep else packaged.folder
            return
        # After a fault of the host, the disk may be full, or a container still at work in the tree.
        if (
            not build.settings.cache
            or POSITION[build.phase] < POSITION["extract"]
            or isinstance(self._error, HostError)
        ):
            return
        snapshot = build.scratch / "snapshot"
        if self._error and PHASES[POSITION[build.phase]].changes_tree:
            cache.put("failures", build.inputs.key(build.phase), build.state)
        else:
            remove_tree(snapshot)
            snapshot.mkdir()
            build.state.rename(snapshot / "state")
        if snapshot.exists():
            stored.write_facts(snapshot, facts, build.log)
            cache.put("snapshots", build.inputs.key(facts.sections[-1].name), snapshot)

    def _record(self, *, interrupted: bool) -> PortRecord:
        build, port, results = self._build, self._build.port, self._build.results
        status: PortStatus = "cached" if self._start.built else "built"
        if interrupted or (self._error and not build.built):
            status = "interrupted" if interrupted else "failed"
        record = PortRecord(
            origin=port.origin,
            version=port.version,
            status=status,
            reason=self._start.reason,
            log=run_folder.log_name(port),
            phases=tuple(self._phases.get(name) or PhaseRecord(name=name, status="skipped") for name in NAMES),
            tests=results.tests,
            suites=results.suites,
            drivers=results.drivers,
            coverage=results.coverage,
            failure=describe(build.phase, self._error, build.log.path) if self._error else None,
            from_run=self._from_run,
            key=build.inputs.key() if self._planned else "",
            options=port.options,
            inputs=build.inputs.all if self._planned else {},
            test_inputs=stored_form(results.inputs),
            engine=build.engine_name,
        )
        return run_folder.publish(build, record) if self._planned else record
