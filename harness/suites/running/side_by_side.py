"""Runs those of a port's suites that have no results to reuse: all at once, as far as the pool has jobs."""

import functools
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from harness.jail.drivers import Driver
from harness.pool import HOLDING, Pool, lent
from harness.pool_policy import PREPARING, SETUP, SUITE, Rank
from harness.recipe.schema import Suite
from harness.suites.lines import label
from harness.suites.part import Part, Pending
from harness.suites.runners.table import batch_size, is_listed
from harness.suites.running.ahead import BEGUN
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.neighbours import NEIGHBOURS, Neighbours
from harness.suites.running.past import Past, keep_past, past_of
from harness.suites.running.provisions import ROOT
from harness.suites.running.suite import SuiteRunner
from harness.suites.running.tasks import Task, Tasks
from harness.suites.running.turns import shares_paths


class Due(NamedTuple):
    suite: Suite
    driver: Driver | None
    run: Pending

    @property
    def label(self) -> str:
        return label(self.suite.name, self.driver.name if self.driver else None)


def rank_of(*, red: bool, longest: float | None, one_process: bool) -> Rank:
    """What is likeliest to fail goes first. Then the longest process, since a suite's batches can fill any gap."""
    return (SUITE, not red, -(math.inf if longest is None else longest), not one_process)


class SideBySide:
    """Its owner asks for the parts in the recipe's order, and so the log has that order whatever the timing."""

    def __init__(self, environment: SuiteEnvironment, due: Mapping[int, Due], pool: Pool, stack: ExitStack) -> None:
        self._environment, self._due = environment, due
        session, ahead = environment.session, BEGUN.get()
        self._past = past_of(session.jail.cache, session.port.slug)
        self._tasks = ahead.tasks if ahead else Tasks(pool)
        self._begun = ahead.hand_over(environment) if ahead else {}
        self._pieces: dict[str, Task] = {}
        self._setups: dict[str, Task] = {}
        self._runners: dict[str, SuiteRunner] = {}
        self._trees: dict[str, ExitStack] = {}
        self._parts: dict[int, Task] = {}
        self._results: dict[int, Part] = {}
        self._all: list[Task] = []
        for number, each in due.items():
            if each.suite.name not in self._runners:
                self._trees[each.suite.name] = stack.enter_context(ExitStack())
                self._runners[each.suite.name] = SuiteRunner(environment, each.suite, self._trees[each.suite.name])
            self._parts[number] = self._plan(number, each)
        stack.callback(self._tasks.cancel, self._all)
        self._tasks.add(self._all)

    def wait_until_ready(self, number: int) -> None:
        """Log what had to be installed for this part."""
        for task in self._parts[number].after:
            if task.kind == "prepare":
                for each in (*(other for other in task.after if other is self._begun.get(task.name)), task):
                    if not each.done.is_set() and not any(part.span for part in self._parts.values()):
                        self._environment.session.progress(f"installing {each.name}")
                    self._log(each)

    def part(self, number: int) -> Part:
        """Raises what the part has raised."""
        task, name = self._parts[number], self._due[number].suite.name
        for each in (*task.after, task):
            self._log(each)
        if task.error:
            raise task.error
        if number == max(other for other, each in self._due.items() if each.suite.name == name):
            self._trees[name].close()
        return self._results[number]

    def remember(self) -> None:
        session, past = self._environment.session, self._past
        outcomes = {self._due[number].label: part.outcome for number, part in self._results.items()}
        red = {name for name, each in outcomes.items() if each.suite.error or not all(t.green for t in each.tests)}
        longest = {
            each.label: self._runners[each.suite.name].longest[each.label]
            for each in self._due.values()
            if each.label in self._runners[each.suite.name].longest
        }
        partial = bool(session.selection.keywords) or any(each.suite.unaffected for each in outcomes.values())
        now = Past(
            libraries=tuple(name for name in session.packages if name.startswith("lib")),
            own_libraries=self._environment.has_libraries,
            longest=longest | past.longest if partial else past.longest | longest,
            red=tuple(sorted(red | {name for name in past.red if partial or name not in outcomes})),
        )
        keep_past(session.jail.cache, session.port.slug, now)

    def _log(self, task: Task) -> None:
        try:
            task.wait()
        finally:
            while task.lines:
                self._environment.session.log(task.lines.pop(0))

    def _plan(self, number: int, due: Due) -> Task:
        suite, runner, after = due.suite, self._runners[due.suite.name], list[Task]()
        for name, make, before in self._environment.pieces([(suite, due.driver)]):
            if name not in self._pieces:
                earlier = [*filter(None, [self._begun.get(name)]), *(self._pieces[other] for other in before)]
                self._pieces[name] = self._add(Task("prepare", name, make, (PREPARING,), earlier))
            after.append(self._pieces[name])
        if suite.setup and suite.name not in self._setups:
            setup = Task("setup", f"setup of {suite.name}", runner.set_up, (SETUP,), [self._pieces[ROOT]])
            self._setups[suite.name] = self._add(setup)
        after += [self._setups[suite.name]] if suite.setup else []
        guide = self._environment.session.guides.of(suite.name, due.driver.name if due.driver else None)
        rank = rank_of(
            red=due.label in self._past.red or guide.has_suspects,
            longest=self._past.longest.get(due.label),
            one_process=not is_listed(suite) or batch_size(suite) is None,
        )
        return self._add(Task("suite", due.label, functools.partial(self._run, number, runner), rank, after))

    def _add(self, task: Task) -> Task:
        session = self._environment.session
        # `flakes` measures how often a test fails by itself, and within a time of its own.
        if self._all and (shares_paths(session.jail) or session.selection.repeat or session.selection.capture):
            task.after = [*task.after, self._all[-1]]
        self._all.append(task)
        return task

    def _run(self, number: int, runner: SuiteRunner) -> None:
        self._results[number] = self._due[number].run(runner)


@contextmanager
def side_by_side(environment: SuiteEnvironment, due: Mapping[int, Due]) -> Iterator[SideBySide]:
    """This thread only waits within the block. What still runs at its end is stopped."""
    pool = HOLDING.get() or Pool(environment.session.jobs)
    with ExitStack() as outer, ExitStack() as stack:
        outer.callback(NEIGHBOURS.reset, NEIGHBOURS.set(Neighbours()))
        running = SideBySide(environment, due, pool, stack)
        outer.enter_context(lent())
        yield running
    if environment.session.store:
        running.remember()
