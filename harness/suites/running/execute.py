"""Starts a suite's tests in a container. Each run starts from the same tree."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol

from msgspec import structs

from harness.engines.protocol import Job, Mount
from harness.guest.protocol.tests import Batch, Listed, Plan, Progress, Queued, Ran, Result
from harness.guest.protocol.wire import Refusal
from harness.guest.protocol.witness import VulkanSought
from harness.guest.runner.channel import Channel
from harness.guest.runner.dialects import HARNESS_LINES
from harness.guest.runner.ending import Rules, conclude, ending, unlisted_results
from harness.guest.runner.excerpt import Excerpt
from harness.guest.runner.tracker import Tracker
from harness.jail.guest import Answers, call_guest
from harness.recipe.places import BASE_ENV
from harness.recipe.schema import Suite
from harness.store.files import make_folder
from harness.store.tracer import span
from harness.suites.runners.byte_code import compiled_guest
from harness.suites.runners.table import DEFAULT_TIMEOUT, RUNNERS, batch_size, is_plain
from harness.suites.running import tripwire
from harness.suites.running.environment import expand
from harness.suites.running.limits import SETUP_SECONDS, exit_code, limit_passed, with_limit
from harness.suites.running.neighbours import among_neighbours
from harness.suites.running.sanitizers import Reports
from harness.suites.running.tree import SuiteTree
from harness.suites.running.turns import in_turns
from harness.suites.session import Session

_ARTIFACTS = "/mnt/artifacts"
_SNAPSHOT_SECONDS = 30.0


class Runs(Protocol):
    """What starts a suite's tests."""

    scratch: Path
    rerun: str

    def cases(self) -> Listed: ...

    def run(
        self, batches: Sequence[Batch], *, past_failures: bool = False, env: Mapping[str, str] | None = None
    ) -> list[Result]: ...


class Executor:
    def __init__(self, session: Session, suite: Suite, job: Job, tree: SuiteTree, scratch: Path, label: str) -> None:
        # A run with nothing to do imports this file, and needs neither the catcher nor the recorder.
        from harness.suites.running.backtraces.catcher import Catcher

        self.scratch = scratch  # a result's `artifacts` is a path below it
        self.rerun = job.env["HARNESS_RERUN"]  # the command that runs one test, but for its name
        self._session, self._suite, self._job, self._tree, self._label = session, suite, job, tree, label
        self._timeout = suite.timeout or DEFAULT_TIMEOUT
        self._catcher = Catcher(session, suite)
        self._runs = itertools.count()
        self._start = tree.state()
        self._listing_writes = False
        self.longest = 0.0  # the seconds of its longest batch so far

    def cases(self) -> Listed:
        self._session.progress(f"{self._label}: listing")
        with among_neighbours():
            events, passed = self._guest(self._plan("list"), self._job)
        if passed:
            raise Refusal(f"listing the cases: {passed}")
        before, self._start = self._start, self._tree.state()
        self._listing_writes = before != self._start
        return next(event for event in events if isinstance(event, Listed))

    def run(
        self,
        batches: Sequence[Batch],
        *,
        past_failures: bool = False,
        env: Mapping[str, str] | None = None,
        times: int = 1,
    ) -> list[Result]:
        """`env` adds to the suite's variables. `times` is the most that the batches may run, as in a `Plan`."""
        from harness.suites.capturing.recorder import Recorder

        self._restore_tree()
        self._session.progress(self._label)
        folder = self.scratch / f"artifacts{next(self._runs)}"
        make_folder(folder)
        job = structs.replace(self._job, mounts=(*self._job.mounts, Mount(folder, _ARTIFACTS, writable=True)))
        job = self._catcher.armed(job, folder.with_name(f"{folder.name}-stacks"))
        reports = Reports(self._session, self._suite.name, folder.with_name(f"{folder.name}-reports"))
        recorder = Recorder(self._session, self._suite.name, folder.with_name(f"{folder.name}-journal"))
        job = recorder.armed(reports.armed(job))
        plan = dataclasses.replace(self._plan("run"), batches=tuple(batches), past_failures=past_failures)
        plan = dataclasses.replace(plan, env={**job.env, **(env or {})}, times=times)
        with among_neighbours(alone=any(batch.linked for batch in batches)):
            events, passed = self._plain(plan, job) if is_plain(self._suite) else self._guest(plan, job)
        results = with_limit([event for event in events if isinstance(event, Result)], passed)
        recorder.write_capture(results)
        results = reports.judged(self._catcher.with_backtraces(results, job))
        return [dataclasses.replace(result, artifacts=f"{folder.name}/{result.artifacts}") for result in results]

    def _restore_tree(self) -> None:
        if self._start is None or self._tree.state() != self._start:
            self._tree.fresh()
            self._start = self._tree.state()
            if self._listing_writes:  # the tests may need what it wrote
                self.cases()

    def _plain(self, plan: Plan, job: Job) -> tuple[Sequence[object], str | None]:
        """The root may have no Python, so the host follows the script."""
        keeper = self._catcher.time_keeper(plan.timeout)
        job = structs.replace(
            job,
            argv=(*keeper, *plan.wrapper, "sh", "-c" if plan.past_failures else "-ec", plan.script, plan.suite),
            env={**job.env, "HARNESS_ARTIFACTS": _ARTIFACTS},
            limits=structs.replace(self._session.limits, seconds=plan.timeout + (_SNAPSHOT_SECONDS if keeper else 0)),
        )
        tracker = Tracker(HARNESS_LINES)
        channel = Channel([VulkanSought], tracker.hear, tracker.line)
        with span("batch", self._label) as took:
            ended = self._session.jail.engine.run(job, channel)
        self.longest = max(self.longest, took.seconds)
        channel.close()
        if tracker.sought:
            raise Refusal(tripwire.SOUGHT)
        rules = Rules(suite=plan.suite, timeout=plan.timeout, failure_codes=plan.failure_codes, by_exit=True)
        results = unlisted_results(conclude(tracker, None if self._catcher.was_late() else exit_code(ended), [], rules))
        for result in results:
            self._session.ended(self._label, result.name, result.status)
        return self._catcher.with_all_snapshots(results), limit_passed(ended, job.limits)

    def _guest(self, plan: Plan, job: Job) -> tuple[Sequence[object], str | None]:
        """The events, and the limit that the container passed, if it did."""
        # The guest keeps the time limits. This one is for a test that stops the guest itself.
        limits = structs.replace(self._session.limits, silence=plan.timeout * (plan.batch or 1) + SETUP_SECONDS)
        job = structs.replace(job, cwd="/", env={**BASE_ENV, "PATH": "/usr/bin:/bin"}, limits=limits)
        if self._suite.needs_vulkan:
            job = structs.replace(job, mounts=(*job.mounts, compiled_guest(self._session.jail, job.root)))
        events: list[object] = []
        noise, done, total = Excerpt(), set[str](), sum(len(batch.names) for batch in plan.batches)

        def hear(event: object) -> None:
            events.append(event)
            turns.hear(event)
            if isinstance(event, Ran):
                self.longest = max(self.longest, event.seconds)
            if isinstance(event, Progress):
                done.add(event.name)  # a case may run twice
                self._session.ended(self._label, event.name, event.status)
                self._session.progress(f"{self._label}: {len(done)}" + (f"/{total}" if total else ""))

        jail = self._session.jail
        answers = Answers((Listed, Progress, Queued, Ran, Result, VulkanSought), hear, noise.add)
        try:
            with in_turns(jail, plan, job, self._label) as turns:
                ended = call_guest(jail.engine, jail.cache, turns.job, "runner", turns.plan, answers)
        finally:
            if VulkanSought() in events:  # also where a listing has failed, since this may be why
                raise Refusal(tripwire.SOUGHT)
        passed = limit_passed(ended, limits)
        if ended.code:
            raise Refusal(f"the runner stopped: {passed or ending(ended.code, 0)[1]}\n{noise}")
        return events, passed

    def _plan(self, action: Literal["list", "run"]) -> Plan:
        suite, env, runner = self._suite, self._job.env, RUNNERS[self._suite.runner]
        return Plan(
            action=action,
            suite=suite.name,
            runner=runner.guest,
            cwd=self._job.cwd,
            env=env,
            timeout=self._timeout,
            artifacts=_ARTIFACTS,
            jobs=self._session.jobs,
            proof=suite.proof if suite.needs_vulkan and not runner.compiles else "none",
            wrapper=tripwire.wrapper(suite),
            script=suite.script or "",
            failure_codes=suite.failure_codes,
            list_script=suite.list or "",
            batch=batch_size(suite),
            start=suite.parse.start if suite.parse else None,
            result=suite.parse.result if suite.parse else None,
            statuses=dict(suite.parse.statuses) if suite.parse else {},
            junit=suite.junit,
            args=tuple(expand(word, env) for word in suite.args),
            imports=suite.imports,
            display=suite.display,
        )
