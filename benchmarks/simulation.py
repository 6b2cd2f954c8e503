"""Plays the work of recorded runs again on any number of cores, with the harness's own policy handing out the jobs.

Each piece keeps its recorded length. A trace does not say which step of a build needs which, so steps count as
independent unless one was asked for only after all earlier ones had ended.
"""

import functools
import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple

from harness.pool_policy import AHEAD, PORT, PREPARING, SETUP, Ledger, Rank, Steps
from harness.store.trace import Span, Trace
from harness.suites.running.side_by_side import rank_of

Resume = Callable[[], object]
Process = Generator[Callable[[Resume], object], None, None]  # it yields what will resume it
_TASKS = ("prepare", "setup", "suite")
_ROUNDING = 0.002


class Played(NamedTuple):
    seconds: float
    work: float  # the seconds of all cores together
    most: int  # cores in use at once


class Recorded:
    def __init__(self, trace: Trace) -> None:
        self.below: dict[int | None, list[Span]] = defaultdict(list)
        for span in sorted(trace.spans, key=lambda span: span.start - span.waited):
            self.below[span.parent].append(span)
        self.ports = [span for span in trace.spans if span.kind == "port"]

    def of(self, span: Span, *kinds: str) -> list[Span]:
        return [each for each in self.below[span.id] if each.kind in kinds]

    def stages(self, span: Span) -> tuple[float, list[list[float]]]:
        """Its seconds outside any step or task, and the steps that could run side by side."""
        stages: list[list[float]] = []
        until = span.start
        for step in self.of(span, "step", "batch"):
            if not stages or step.start - step.waited >= until - _ROUNDING:
                stages.append([])
            stages[-1].append(step.seconds)
            until = max(until, step.end)
        own, until = 0.0, span.start
        for part in sorted(self.of(span, "step", "batch", *_TASKS), key=lambda part: part.start - part.waited):
            own, until = own + max(0.0, part.start - part.waited - until), max(until, part.end)
        if span.kind == "phase" and (tasks := self.of(span, *_TASKS)):  # before the first, it may only have waited
            return max(0.0, span.end - max(task.end for task in tasks)), stages
        return own + max(0.0, span.end - until), stages


class Simulation:
    """With `fixed`, a phase keeps the share that it gets at its start, and a port's tasks run in turn after its build."""

    def __init__(self, traces: Sequence[Trace], cores: int, *, fixed: bool = False) -> None:
        self._runs, self._ledger, self._fixed = list(map(Recorded, traces)), Ledger(cores), fixed
        self._events: list[tuple[float, int, Resume]] = []
        self._numbers = itertools.count()
        self._now = self._work = 0.0
        self._busy = self._most = self._ports = 0
        self._ended: set[tuple[Recorded, int]] = set()
        self._waiting: dict[tuple[Recorded, int], list[Resume]] = defaultdict(list)

    def play(self) -> Played:
        for run in self._runs:
            for port in run.ports:
                self._start(self._port(run, port))
        while self._events:
            when, _, resume = heapq.heappop(self._events)
            if when > self._now:
                self._work, self._most = self._work + self._busy * (when - self._now), max(self._most, self._busy)
            self._now = when
            resume()
        assert all((run, port.id) in self._ended for run in self._runs for port in run.ports)
        return Played(self._now, self._work, self._most)

    def _at(self, seconds: float, resume: Resume) -> None:
        heapq.heappush(self._events, (self._now + seconds, next(self._numbers), resume))

    def _start(self, process: Process) -> None:
        def resume() -> None:
            if wait := next(process, None):
                wait(lambda: self._at(0, resume))

        self._at(0, resume)

    def _compute(self, seconds: float) -> Process:
        self._busy += 1
        yield lambda resume: self._at(seconds, resume)
        self._busy -= 1

    def _job(self, rank: Rank) -> Process:
        yield lambda resume: self._ledger.ask(rank, resume)

    def _after(self, run: Recorded, spans: Sequence[int]) -> Process:
        for number in spans:
            if (run, number) not in self._ended:
                yield self._waiting[run, number].append

    def _end(self, run: Recorded, span: Span) -> None:
        self._ended.add((run, span.id))
        for resume in self._waiting.pop((run, span.id), ()):
            resume()

    def _leave(self, run: Recorded, span: Span) -> Process:
        """What waited for it asks for a job before its own is free."""
        self._end(run, span)
        yield lambda resume: self._at(0, resume)
        self._ledger.give_back()

    def _count_ports(self, change: int) -> None:
        self._ports += change
        self._ledger.ports = min(self._ledger.jobs, self._ports)

    def _port(self, run: Recorded, port: Span) -> Process:
        yield from self._after(run, port.after)
        self._count_ports(1)
        yield from self._job((PORT,))
        ahead = run.of(port, "prepare")
        for task in () if self._fixed else ahead:
            self._start(self._task(run, task, (AHEAD,)))
        for phase in run.of(port, "phase"):
            _, stages = run.stages(phase)
            tasks = run.of(phase, *_TASKS)
            if self._fixed and (stages or tasks):
                more = self._ledger.take_share()
                for span in (*(ahead if tasks else ()), *tasks, phase):
                    (alone := Ledger(1 + more)).take()
                    yield from self._own_work(run, span, alone)
                self._ledger.give_back(more)
                continue
            if tasks:
                for task in tasks:
                    self._start(self._task(run, task, self._rank(run, task)))
                yield lambda resume: self._at(0, resume)
                self._ledger.give_back()
                yield from self._after(run, [task.id for task in tasks])
                yield from self._job((PORT,))
            yield from self._own_work(run, phase, self._ledger)
        self._count_ports(-1)
        yield from self._leave(run, port)

    def _rank(self, run: Recorded, task: Span) -> Rank:
        if task.kind != "suite":
            return (PREPARING if task.kind == "prepare" else SETUP,)
        batches = [batch.seconds for batch in run.of(task, "batch")]
        return rank_of(red=False, longest=max(batches, default=0.0), one_process=len(batches) == 1)

    def _task(self, run: Recorded, task: Span, rank: Rank) -> Process:
        yield from self._after(run, task.after)
        yield from self._job(rank)
        yield from self._own_work(run, task, self._ledger)
        yield from self._leave(run, task)

    def _own_work(self, run: Recorded, span: Span, ledger: Ledger) -> Process:
        own, stages = run.stages(span)
        yield from self._compute(own)
        for stage in stages:
            yield functools.partial(self._widen, iter(stage), len(stage), ledger)

    def _widen(self, lengths: Iterator[float], count: int, ledger: Ledger, done: Resume) -> None:
        def step(seconds: float) -> Process:
            yield from self._compute(seconds)
            ledger.step_ended(steps)
            if not steps.running:
                ledger.close(steps)
                done()

        steps = Steps(lambda: self._start(step(next(lengths))))
        ledger.queue(steps, count)
