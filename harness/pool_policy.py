"""Who gets the next of a run's jobs. There is no thread or clock here, so a simulation can drive the same code.

Whatever runs holds one job: a port, an installation, a suite's setup, or a suite on one driver. A free job goes to the
best-ranked of those that wait to start. If none waits, it goes to the work with the fewest steps running, such as
compiler calls or batches of tests, and comes back when that step ends.
"""

import heapq
import itertools
from collections.abc import Callable

from msgspec import Struct

Rank = tuple[float, ...]  # the lowest starts first
PORT, PREPARING, SETUP, SUITE, AHEAD = range(5)  # what a rank begins with


class Start(Struct, order=True):
    rank: Rank
    number: int  # no two have the same
    granted: Callable[[], object]


class Steps(Struct, eq=False):
    """Work that can widen. One step runs on the job that its owner holds, so it never waits for another's."""

    granted: Callable[[], object]  # one more step may begin
    waiting: int = 0
    running: int = 0

    @property
    def borrowed(self) -> int:
        return max(0, self.running - 1)


class Ledger:
    def __init__(self, jobs: int) -> None:
        self.jobs = self.free = jobs
        self.ports = 1  # how many are being built, or could be
        self.ahead = 0  # jobs with which tests are prepared during a build
        self._downloading = 0
        self._starts: list[Start] = []
        self._steps: list[Steps] = []
        self._numbers = itertools.count()

    def ask(self, rank: Rank, granted: Callable[[], object]) -> Start:
        heapq.heappush(self._starts, start := Start(rank, next(self._numbers), granted))
        self._hand_out()
        return start

    def withdraw(self, start: Start) -> bool:
        """False if it has its job already."""
        if start not in self._starts:
            return False
        self._starts.remove(start)
        heapq.heapify(self._starts)
        return True

    def give_back(self, jobs: int = 1) -> None:
        self.free += jobs
        self._hand_out()

    def take(self, jobs: int = 1) -> None:
        """At once. If that overdraws the pool, nothing else begins until enough have come back."""
        self.free -= jobs

    def begin_download(self) -> None:
        """Only steps get the job meanwhile. They end soon, so the pool is not overdrawn for long afterwards."""
        self._downloading += 1
        self.give_back()

    def end_download(self) -> None:
        self._downloading -= 1
        self.take()

    @property
    def _unheld(self) -> int:
        return self.free + sum(steps.borrowed for steps in self._steps) - self._downloading

    @property
    def fair_share(self) -> int:
        return -(-self.jobs // max(1, self.ports))

    def take_share(self) -> int:
        """For a program that is told its number of jobs once: how many it gets besides the one that it holds.

        Jobs that are about to come back count as free. Else a step of a second could keep a long build narrow.
        """
        self.take(more := max(0, min(self.fair_share - 1, self._unheld + self.ahead)))
        return more

    def queue(self, steps: Steps, count: int) -> None:
        if steps not in self._steps:
            self._steps.append(steps)
        steps.waiting += count
        self._hand_out()

    def step_ended(self, steps: Steps) -> None:
        self.free += steps.running > 1
        steps.running = max(0, steps.running - 1)
        self._hand_out()

    def close(self, steps: Steps) -> None:
        if steps in self._steps:
            self._steps.remove(steps)
            self.give_back(steps.borrowed)

    def _hand_out(self) -> None:
        for steps in self._steps:
            if steps.waiting and not steps.running:
                _begin(steps)
        while self.free > 0 and self._starts and self._unheld > 0:
            self.free -= 1
            heapq.heappop(self._starts).granted()
        while self.free > 0 and (wanting := [steps for steps in self._steps if steps.waiting]):
            self.free -= 1
            _begin(min(wanting, key=lambda steps: steps.running))


def _begin(steps: Steps) -> None:
    steps.waiting, steps.running = steps.waiting - 1, steps.running + 1
    steps.granted()
