"""Keeps a port's other suites still while one runs tests that must have nothing beside them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from harness.interrupt import pause
from harness.pool import lent


class Neighbours:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running, self._alone = 0, False

    @contextmanager
    def among(self, *, alone: bool) -> Iterator[None]:
        entered = self._enter(alone, 0)
        try:
            if not entered:
                with lent():
                    while not (entered := self._enter(alone, 0.05)):
                        pause(0)
            yield
        finally:
            if entered:
                with self._changed:
                    self._running, self._alone = self._running - 1, False
                    self._changed.notify_all()

    def _enter(self, alone: bool, seconds: float) -> bool:
        with self._changed:
            if free := self._changed.wait_for(lambda: not (self._running if alone else self._alone), seconds):
                self._running, self._alone = self._running + 1, alone
            return free


NEIGHBOURS: ContextVar[Neighbours | None] = ContextVar("neighbours", default=None)


@contextmanager
def among_neighbours(*, alone: bool = False) -> Iterator[None]:
    with (NEIGHBOURS.get() or Neighbours()).among(alone=alone):
        yield
