"""Runs one batch, in as many processes as it takes to give each test a result of its own."""

import functools
import operator
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from ..protocol.checks import Seen
from ..protocol.tests import FAILED, Batch, Progress, Result
from ..protocol.wire import emit
from ..protocol.witness import VulkanSought
from .base import Runner
from .ending import Report, Rules, blame, conclude, unlisted_results
from .excerpt import some_of
from .process import Watch, follow
from .stacks import Stacks
from .tracker import Tracker

_MOST_CULPRITS = 8  # beyond these, a fault that every process has is not worth a process for each test


class BatchRun:
    def __init__(self, runner: Runner, batch: Batch) -> None:
        self._runner, self._batch = runner, batch
        self._symptoms: list[frozenset[object]] = []  # of each process so far
        self._culprits = 0

    def results(self) -> list[Result]:
        """A name may have several; the worst stands."""
        if not self._batch.names:
            return unlisted_results(self._process([]))
        if self._runner.alone:
            return [result for name in self._batch.names for result in self._run([name])]
        return self._run(list(self._batch.names))

    def _run(self, names: list[str]) -> list[Result]:
        results: list[Result] = []
        while names:
            report = self._process(names)
            if report.unexplained:
                return results + self._find_cause(names, report)
            results += self._with_own_proof(report.results, names)
            names = report.left
        return results

    def _with_own_proof(self, results: list[Result], names: list[str]) -> list[Result]:
        """Where a process does not tell whose the uses of Vulkan were, each test that passed runs again alone."""
        if self._runner.plan.proof != "test" or len(names) == 1 or self._batch.linked:
            return results
        again = [r for r in results if not r.marked and r.name in names and r.status not in FAILED]
        alone = [result for test in again for result in self._run([test.name])]
        # A misuse that only the batch shows must not be lost with it.
        found = {misuse.rule for result in alone for misuse in result.misuses}
        if again and (lost := tuple(misuse for misuse in again[-1].misuses if misuse.rule not in found)):
            alone[-1] = replace(alone[-1], misuses=(*alone[-1].misuses, *lost))
        # Nor may a finding.
        if again:
            own, together = functools.reduce(operator.or_, (result.seen for result in alone)), again[-1].seen
            sites = {(each.check, each.body, each.instruction) for each in own.found if not each.tentative}
            more = Seen(
                found=tuple(each for each in together.found if (each.check, each.body, each.instruction) not in sites),
                not_checked=tuple(each for each in together.not_checked if each not in own.not_checked),
            )
            alone[-1] = replace(alone[-1], seen_outside=alone[-1].seen_outside | more)
        return [*(result for result in results if result not in again), *alone]

    def _find_cause(self, names: list[str], report: Report) -> list[Result]:
        """The process went wrong outside its tests. Run each half, to find the fewest tests that make it do so."""
        fault = report.unexplained
        assert fault
        if len(names) == 1:
            self._culprits += 1
            return blame(report, names[0])
        if self._batch.linked or self._culprits >= _MOST_CULPRITS:
            fault = replace(fault, reason=f"{fault.reason}, in a process that was given {some_of(names)}")
            if len(report.left) < len(names):
                return [*report.results, fault, *self._run(report.left)]
            return [*report.results, *(replace(fault, name=name, of_process=False) for name in names)]
        before, half = len(self._symptoms), len(names) // 2
        results = self._run(names[:half]) + self._run(names[half:])
        if not report.symptoms <= frozenset().union(*self._symptoms[before:]):  # it takes tests of both halves
            last = next((name for name in reversed(names) if name not in report.left), names[-1])
            return [*(result for result in blame(report, last) if result.status in FAILED), *results]
        return [*(result for result in report.results if result.status in FAILED), *results]

    def _process(self, names: list[str]) -> Report:
        runner, plan = self._runner, self._runner.plan
        tracker, told, own_stack = Tracker(runner.dialect_for(names)), 0, ""
        stacks, seconds = Stacks(plan.env, tracker), runner.limit(names)

        def text(line: str) -> None:
            if not (runner.chatter and runner.chatter.search(line)):
                tracker.line(line)

        def on_hang() -> None:
            nonlocal own_stack
            own_stack = runner.own_stack(scratch)

        def tick() -> None:
            nonlocal told
            for result in tracker.results[told:]:
                emit(Progress(result.name, result.status))
            told = len(tracker.results)

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            scratch = Path(folder)
            env = runner.variables(scratch)
            os.mkdir(env["HARNESS_ARTIFACTS"])
            argv = [*plan.wrapper, *runner.argv(names, scratch)]
            watch = Watch(
                tracker=tracker,
                stacks=stacks,
                limit=lambda: max(seconds, runner.start_seconds) if tracker.open is None else seconds,
                rival_limit=lambda: runner.rival_limit(tracker.open) if tracker.open else None,
                text=text,
                tick=tick,
                on_hang=on_hang,
            )
            code = follow(argv, plan.cwd, env, watch)
            tracker.add_from_files(runner.collect(names, scratch))
        code = 0 if runner.explains(code, tracker.results) else code
        if tracker.sought:
            emit(VulkanSought())
        rules = Rules(
            suite=plan.suite,
            timeout=seconds,
            failure_codes=runner.failure_codes or plan.failure_codes,
            codes_are_the_recipes=not runner.failure_codes,
            by_exit=runner.by_exit,
            whole_process=plan.proof == "process",
        )
        report = stacks.given_to(conclude(tracker, code, names, rules), own_stack)
        tick()
        self._symptoms.append(report.symptoms)
        return replace(
            report,
            results=[replace(result, artifacts=scratch.name) for result in report.results],
            unexplained=report.unexplained and replace(report.unexplained, artifacts=scratch.name),
        )
