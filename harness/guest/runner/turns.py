"""Starts batches side by side, each when the host has a job for it."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from ..protocol.tests import Plan, Queued, Ran
from ..protocol.wire import emit

_SHORTEST_LOOK, _LONGEST_LOOK = 0.002, 0.05


class Turns:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._begun = plan, 0

    def one_by_one(self, numbers: Sequence[int], work: Callable[[int], None]) -> None:
        for number in numbers:
            _timed(work, number, queued=False)

    def side_by_side(self, numbers: Sequence[int], work: Callable[[int], None]) -> None:
        """In their order. One may always run, since the container has a job of its own."""
        emit(Queued(len(numbers)))
        running: set[Future[None]] = set()
        with ThreadPoolExecutor(self._plan.jobs) as pool:
            for number in numbers:
                look = _SHORTEST_LOOK
                while running and (len(running) >= self._plan.jobs or not self._is_granted()):
                    done, running = wait(running, look, FIRST_COMPLETED)
                    look = _SHORTEST_LOOK if done else min(2 * look, _LONGEST_LOOK)
                    for future in done:
                        future.result()
                self._begun += 1
                running.add(pool.submit(_timed, work, number, queued=True))
            for future in running:
                future.result()

    def _is_granted(self) -> bool:
        with suppress(OSError):
            return not self._plan.turns or Path(self._plan.turns).stat().st_size > self._begun
        return False


def _timed(work: Callable[[int], None], number: int, *, queued: bool) -> None:
    started = time.monotonic()
    try:
        work(number)
    finally:
        emit(Ran(number, time.monotonic() - started, queued))
