"""What several threads need and one must make."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from harness.interrupt import pause

T = TypeVar("T")


class Once:
    """A failure is kept too, so that what could not be installed is not tried again for each suite."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._made: dict[Hashable, tuple[Any, Exception | None]] = {}

    def __call__(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            lock = self._locks.setdefault(key, threading.Lock())
            while not lock.acquire(timeout=0.05):
                pause(0)
            try:
                if key not in self._made:
                    self._made[key] = make(), None
            except Exception as failure:
                self._made[key] = None, failure
            finally:
                lock.release()
        value, error = self._made[key]
        if error:
            raise error
        return cast(T, value)
