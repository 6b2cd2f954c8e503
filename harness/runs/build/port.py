"""From a plan to a port's record."""

import dataclasses
import functools
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from harness.errors import HarnessError, HostError, as_harness_error
from harness.inputs.snapshot import build_files
from harness.jail.jail import Jail
from harness.phases.context import MODULES, WORK, Context
from harness.phases.plan import Plan
from harness.phases.progress import Observer
from harness.phases.resolution import Resolution, resolve
from harness.phases.result import NOTHING, Built, PhaseResult
from harness.phases.sharing import with_jobs
from harness.phases.table import NAMES, PHASES, POSITION, Phase
from harness.pool import Pool
from harness.runs.build import stored
from harness.runs.build.backup import Backup
from harness.runs.build.caches import CacheUse
from harness.runs.build.failure import failure_in_log, with_wanted_address
from harness.runs.build.incremental.notes import Afresh
from harness.runs.build.incremental.recent import remember_build
from harness.runs.build.log import PortLog
from harness.runs.build.resume import Start, find_start
from harness.runs.folder import log_name, publish
from harness.store.cache import LOCAL
from harness.store.files import copy_tree
from harness.store.inputs import stored_form
from harness.store.meters import LoadMeter
from harness.store.products import Evicted, Products
from harness.store.records import Pace, PhaseRecord, PortRecord, PortStatus
from harness.store.tracer import installed_so_far, span
from harness.suites.session import Results

if TYPE_CHECKING:
    from harness.runs.build.incremental.editing import Editing


class Workplace(NamedTuple):
    """What the ports of a run share."""

    jail: Jail
    products: Products
    folder: Path  # the run's
    observer: Observer


def build_port(plan: Plan, place: Workplace, pool: Pool | None = None) -> PortRecord:
    """Take the port through its phases. Its log, package and lock go into the run's folder."""
    pool = pool or Pool(plan.settings.jobs)
    try:
        try:
            return _attempt(plan, place, pool)
        except Afresh as reason:
            return _attempt(plan, place, pool, afresh=str(reason))
    except Evicted:
        forced = replace(plan, settings=replace(plan.settings, force=True))
    try:
        record = _attempt(forced, place, pool)
    except Evicted:
        raise HostError(
            f"files that {plan.port.origin} needs vanished from the cache", "run the command again, which makes it anew"
        ) from None
    return replace(record, reason="its build in the cache was damaged or incomplete")


def new_context(plan: Plan, place: Workplace, scratch: Path, log: PortLog) -> Context:
    """That of the first phase."""
    jail = place.jail.for_port(plan.pins)
    resolved: Resolution | HarnessError
    try:
        resolved = resolve(plan, jail)
    except HarnessError as error:
        resolved = error
    return Context(
        plan=plan,
        resolved=resolved,
        files=build_files(plan.port, scratch / "files"),
        jail=jail,
        products=place.products,
        state=scratch / stored.STATE,
        scratch=scratch,
        run_folder=place.folder,
        log=log,
        observer=place.observer,
    )


def _attempt(plan: Plan, place: Workplace, pool: Pool, afresh: str = "") -> PortRecord:
    with place.jail.cache.scratch() as scratch, (place.folder / log_name(plan.port)).open("wb", buffering=0) as file:
        log = PortLog(file, plan.port, plan.settings.log_style)
        context = new_context(plan, place, scratch, log)
        return _PortBuild(context, log, pool, afresh).drive()


class _PortBuild:
    def __init__(self, context: Context, log: PortLog, pool: Pool, afresh: str) -> None:
        self._context, self._log, self._pool = context, log, pool
        self._plan, self._cache = context.plan, context.jail.cache
        self._inputs = context.resolved.inputs if isinstance(context.resolved, Resolution) else None
        self._start: Start | None = None
        self._phases: dict[str, PhaseRecord] = {}
        self._phase = PHASES[0]  # the last that began
        self._result = NOTHING  # of all phases so far
        self._before = context.scratch / "before"  # the state from which the current phase began
        self._backup = Backup(self._cache, self._before)
        self._editing: Editing | None = None
        self._made: list[tuple[str, str]] = []  # the entries that it has put into the cache
        if context.plan.is_edited and context.settings.cache:
            from harness.runs.build.incremental import editing

            self._editing = editing.Editing(afresh)

    def drive(self) -> PortRecord:
        phases, settings = PHASES[: POSITION[self._plan.settings.until] + 1], self._plan.settings
        try:
            with ExitStack() as whole:
                with ExitStack() as building:
                    self._find_start(building)
                    whole.enter_context(self._pool.hold())
                    self._prepare_tests(whole)
                    self._build(phases[: POSITION["package"] + 1])
                for phase in phases[POSITION["package"] + 1 :]:
                    if not self._result.error:
                        self._run(phase)
            self._log.finish()
            if self._inputs and settings.cache and settings.remembered:
                failed = self._phase.name if self._result.error else None
                last = stored.Last(inputs=self._inputs.all, options=self._plan.port.options, failed=failed)
                stored.remember(self._cache, self._plan.port.slug, last)
        except Evicted:
            if self._result.built and settings.cache:
                self._cache.claims.release(self._result.built.folder.name)  # it is about to be replaced
            raise
        except KeyboardInterrupt:
            self._log.line("=>> Interrupted")
            return self._record(interrupted=True)
        except OSError as error:
            self._result = replace(self._result, error=self._result.error or as_harness_error(error))
        return self._record(interrupted=False)

    def _find_start(self, building: ExitStack) -> None:
        if self._inputs:
            self._start = find_start(self._cache, self._plan, self._inputs)
            if not self._start.finished:  # another run may be building the same
                building.enter_context(self._cache.lock("building", self._inputs.key()))
                self._start = find_start(self._cache, self._plan, self._inputs)

    def _prepare_tests(self, stack: ExitStack) -> None:
        """A finished build may have results that stand, so the test phase makes only what it then finds lacking."""
        if (
            self._start
            and not self._start.finished
            and self._plan.settings.until == "test"
            and self._context.recipe.tests
        ):
            from harness.phases.prepare.ahead import preparing_tests

            stack.enter_context(preparing_tests(self._context, self._pool))

    def _build(self, phases: tuple[Phase, ...]) -> None:
        earlier = self._start.earlier if self._start else None
        carried = {section.name: section for section in earlier.facts.sections} if earlier else {}
        if earlier:
            self._log.line(f"=>> Up to {earlier.facts.sections[-1].name}, this is the log of run {earlier.facts.run}")
        for phase in phases:
            if earlier and phase.name in carried:
                self._carry(phase, earlier)
            else:
                self._run(phase)
            if self._result.error:
                break
        if self._inputs and any(name not in carried for name in self._phases):
            self._keep()
            # A tree port's clean build is left out: forgetting it could drop a payload that an ordinary build shares.
            if self._editing and self._made and (self._plan.port.checkout or self._result.incremental):
                remember_build(self._cache, self._plan.port, self._made)

    def _carry(self, phase: Phase, earlier: stored.Stored) -> None:
        """Let an earlier run's phase stand. Its facts and its tree count only once all of its phases do."""
        if phase.always:
            self._run(phase, announced=False)
        else:
            self._log.replay(earlier.folder / stored.LOG, [s for s in earlier.facts.sections if s.name == phase.name])
        if self._result.error:
            return
        self._phases[phase.name] = PhaseRecord(name=phase.name, status="cached")
        if phase.name == earlier.facts.sections[-1].name:
            self._result = earlier.result
            if not self._result.built:
                copy_tree(earlier.folder / stored.STATE, self._context.state)

    def _run(self, phase: Phase, *, announced: bool = True) -> None:
        context, self._phase = self._context, phase
        if announced:
            context.observer.phase(context.port.origin, phase.name)
        with span("phase", phase.name, progress=context.progress), ExitStack() as stack:
            started, pace = time.monotonic(), None
            self._log.begin(phase.name)
            try:
                # An edited port's next build has another source, or the kept tree, and resumes from no such copy.
                if phase.changes_tree and phase.name != "extract" and self._resumable and not self._editing:
                    self._backup.take(context.state)
                products = context.products.local() if self._result.incremental else context.products
                context = dataclasses.replace(context, phase=phase.name, earlier=self._result, products=products)
                context = stack.enter_context(with_jobs(context))
                result, pace = self._paced(phase, context)
            except (HarnessError, OSError) as error:
                result = PhaseResult(error=with_wanted_address(as_harness_error(error), context, self._log.path))
            seconds = time.monotonic() - started
            seconds -= self._count_installing(phase, min(seconds, installed_so_far()))
        seconds, self._result = round(seconds, 3), self._result.then(result)
        self._phases[phase.name] = PhaseRecord(
            name=phase.name, status="failed" if result.error else "succeeded", seconds=seconds, pace=pace
        )
        if result.error:
            self._log.line(f"===>  Error: {result.error.message}")
        self._log.end(seconds, succeeded=result.error is None)

    def _count_installing(self, phase: Phase, seconds: float) -> float:
        """Move the time that a phase has waited for packages to the phase that stands for them, and return it."""
        owner = self._phases.get("test-depends" if phase.name == "test" else "pkg-depends")
        if not seconds or owner is None or phase.name.endswith("-depends"):
            return 0.0
        self._phases[owner.name] = replace(owner, seconds=round(owner.seconds + seconds, 3))
        self._log.installed(seconds, owner.name)
        return seconds

    def _paced(self, phase: Phase, context: Context) -> tuple[PhaseResult, Pace | None]:
        run = functools.partial(self._editing.run, phase) if self._editing else phase.run
        if not phase.changes_tree:
            return run(context), None
        caches = CacheUse(context)
        with LoadMeter() as meter:
            result = run(context)
        return result, Pace(jobs=context.jobs, load=meter.load, cache="mixed" if result.incremental else caches.state())

    @property
    def _resumable(self) -> bool:
        return self._plan.settings.cache and not self._result.incremental

    def _put(self, kind: str, key: str, folder: Path) -> Path:
        self._made.append((kind, key))
        return self._cache.put(kind, key, folder)

    def _keep(self) -> None:
        """Store the finished build; else the state to resume from, and the tree of a failed phase for `shell`."""
        assert self._inputs
        if built := self._result.built:
            self._result = replace(self._result, built=None)  # not until all of it is in place
            self._result = replace(self._result, built=self._keep_finished(built, self._inputs.key()))
            return
        # After a fault of the host, the disk may be full, or a container still at work in the tree.
        if not self._resumable or isinstance(self._result.error, HostError):
            return
        state, sections = self._context.state, list(self._log.sections)
        while sections and not PHASES[POSITION[sections[-1].name]].changes_tree:
            sections.pop()
        if self._result.error and self._phase.changes_tree:
            self._put("failures", self._inputs.key(self._phase.name), state)
        elif sections:
            self._cache.throw_away(self._before)
            self._before.mkdir()
            state.rename(self._before / stored.STATE)
        if sections and self._before.exists():
            stored.write_facts(self._before, self._plan.run_id, self._result, self._log.path, tuple(sections))
            self._put("unfinished", self._inputs.key(sections[-1].name), self._before)

    def _keep_finished(self, built: Built, key: str) -> Built:
        products, keep = self._context.products, self._plan.settings.cache
        mark = LOCAL if self._result.incremental else ""
        for kind, name in (("trees", WORK), ("modules", MODULES)):
            products.put(kind, mark + built.id, self._context.state / name, keep=keep)
        self._made += [("trees", mark + built.id), ("modules", mark + built.id)]
        self._made.append(("payloads", mark + built.package.payload))
        result = replace(self._result, built=built)
        stored.write_facts(built.folder, self._plan.run_id, result, self._log.path, tuple(self._log.sections))
        if not keep:
            return built
        replaced = stored.facts_here(self._cache, mark + key)
        built = replace(built, folder=self._put("builds", mark + key, built.folder))
        if replaced:  # nothing leads to its tree any more
            for kind in ("trees", "modules"):
                self._cache.forget(kind, mark + replaced.build_id)
        return built

    def _record(self, *, interrupted: bool) -> PortRecord:
        context, port, result = self._context, self._plan.port, self._result
        results, error, start = result.tests or Results(), result.error, self._start
        reused = start.earlier if start and start.finished and result.built else None
        status: PortStatus = "cached" if reused else "built"
        if interrupted or (error and not result.built):
            status = "interrupted" if interrupted else "failed"
        reason = str(start or "its inputs could not be resolved")
        if self._editing and self._editing.remark and start and start.changes is not None:
            reason += f"; {self._editing.remark}"
        record = PortRecord(
            origin=port.origin,
            configuration=port.configuration,
            version=port.version,
            maintainer=port.recipe.maintainer,
            status=status,
            reason=reason,
            log=log_name(port),
            phases=tuple(self._phases.get(name) or PhaseRecord(name=name, status="skipped") for name in NAMES),
            tests=results.tests,
            suites=results.suites,
            drivers=results.drivers,
            coverage=results.coverage,
            lines=results.lines,
            costs=results.costs,
            unmeasured=results.unmeasured,
            failure=failure_in_log(self._phase.name, error, self._log.path, context.scratch) if error else None,
            from_run=reused.facts.run if reused else None,
            key=self._inputs.key() if self._inputs else "",
            options=port.options,
            inputs=stored_form(self._inputs.all if self._inputs else ()),
            test_inputs=stored_form(results.inputs),
            engine=result.engine,
            incremental=result.incremental,
            stale_rules=result.stale_rules,
            baseline_edits=results.baseline_edits,
        )
        return publish(context, result.built, record) if self._inputs else record
