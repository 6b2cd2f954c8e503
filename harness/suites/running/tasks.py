"""Runs the pieces of a port's testing side by side, each on a job of the pool, once those before it have ended."""

import contextvars
import functools
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from harness.interrupt import STOP, pause
from harness.pool import HOLDING, Pool
from harness.pool_policy import AHEAD, Ledger, Rank, Start
from harness.store.trace import Kind
from harness.store.tracer import span
from harness.suites.running.held_lines import kept_in


@dataclass(eq=False)
class Task:
    kind: Kind
    name: str
    work: Callable[[], object]
    rank: Rank
    after: Sequence["Task"] = ()  # it starts however they ended
    lines: list[str] = field(default_factory=list)  # what it has logged, for its owner to write in a fixed order
    error: BaseException | None = None
    span: int | None = None
    done: threading.Event = field(default_factory=threading.Event)
    stop: threading.Event = field(default_factory=threading.Event)

    def wait(self) -> None:
        while not self.done.wait(0.05):
            pause(0)


class Tasks:
    """Whoever adds tasks must `cancel` them before what they use is gone."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._waiting: dict[Task, contextvars.Context] = {}
        self._asking: dict[Task, Start] = {}

    def add(self, tasks: Iterable[Task]) -> None:
        with self._pool.ledger() as ledger:
            self._waiting |= {task: contextvars.copy_context() for task in tasks}
            self._ask(ledger)

    def cancel(self, tasks: Sequence[Task]) -> None:
        """Returns when none of them runs."""
        with self._pool.ledger() as ledger:
            for task in tasks:
                task.stop.set()
                start = self._asking.pop(task, None)
                if self._waiting.pop(task, None) is not None or (start and ledger.withdraw(start)):
                    task.error = KeyboardInterrupt()
                    task.done.set()
            self._ask(ledger)
        for task in tasks:
            task.done.wait()

    def _ask(self, ledger: Ledger) -> None:
        ready = [task for task in self._waiting if all(other.done.is_set() for other in task.after)]
        for task in sorted(ready, key=lambda task: task.rank):
            begin = functools.partial(self._begin, ledger, task, self._waiting.pop(task), time.monotonic())
            self._asking[task] = ledger.ask(task.rank, begin)

    def _begin(self, ledger: Ledger, task: Task, context: contextvars.Context, asked: float) -> None:
        ledger.ahead += task.rank[0] == AHEAD
        try:
            threading.Thread(
                target=context.run, args=(self._run, task, time.monotonic() - asked), name=task.name
            ).start()
        except RuntimeError as error:  # the system allows no more threads
            task.error = OSError(str(error))
            self._end(ledger, task)

    def _run(self, task: Task, waited: float) -> None:
        STOP.set(task.stop)
        HOLDING.set(self._pool)
        try:
            after = (other.span for other in task.after if other.span is not None)
            with kept_in(task.lines), span(task.kind, task.name, after) as own:
                task.span, own.waited = own.id, round(waited, 3)
                task.work()
        except BaseException as error:
            task.error = error
        with self._pool.ledger() as ledger:
            self._end(ledger, task)

    def _end(self, ledger: Ledger, task: Task) -> None:
        """What waited for it asks first, so that the job does not go to something of less weight."""
        ledger.ahead -= task.rank[0] == AHEAD
        task.done.set()
        self._ask(ledger)
        ledger.give_back()
