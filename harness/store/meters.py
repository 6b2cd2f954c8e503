"""What else a time depends on: how busy the machine was, and whether a driver had to compile."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from harness.store.files import walk
from harness.store.records import CacheState

_EVERY = 0.1  # seconds


class LoadMeter:
    """The kernel's own averages lag by a minute, so this counts the threads that want a core."""

    def __init__(self) -> None:
        self._sum, self._samples = 0.0, 0
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    @property
    def load(self) -> float:
        """The mean number of threads that shared a core, and 1 where each had its own."""
        return round(self._sum / self._samples, 2) if self._samples else 1.0

    def _sample(self) -> None:
        cores = os.cpu_count() or 1
        with suppress(OSError, ValueError, IndexError):
            while not self._done.wait(_EVERY):
                with open("/proc/loadavg", "rb") as file:
                    others = int(file.read().split()[3].partition(b"/")[0]) - 1
                self._sum += max(1.0, others / cores)
                self._samples += 1


class ShaderCacheMeter:
    """Watches the folder in which a driver keeps what it has compiled. None stands for one that is not known."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._size = self._measure()
        self._began_empty = self._size == 0

    def state(self) -> CacheState:
        """Of the time since it was last asked."""
        before, self._size = self._size, self._measure()
        if before is None or self._size is None:
            return "unknown"
        return "warm" if before == self._size else "cold" if self._began_empty else "mixed"

    def _measure(self) -> int | None:
        with suppress(OSError):  # another run's driver has just removed a file
            if self._folder:
                return sum(entry.stat(follow_symlinks=False).st_size for _, entry in walk(self._folder))
        return None
