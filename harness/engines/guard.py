"""Keeps a running job within its memory, its processes and the disk, by looking at it many times a second.

That needs no privilege and no writable control group. A limit on address space would need none either, but sanitizers
and Vulkan drivers reserve far more than they use.
"""

import os
import shutil
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from harness.engines import limits
from harness.engines.census import Census, Process, fair_share
from harness.engines.protocol import Limit, Limits

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25


class Temporary(Protocol):
    """A job's /tmp and /dev/shm."""

    in_memory: bool

    def used(self, processes: list[Process]) -> list[int]:
        """The bytes in each. It is asked once more after the job's end, with no processes."""


class Guard:
    """It is made before the job starts. One that never `follows` a job's processes looks after the disks alone."""

    def __init__(
        self, asked: Limits, disks: Iterable[Path], temporary: Temporary | None = None, *, follows: bool = True
    ) -> None:
        self.follows = follows
        self._allowed, self._temporary = limits.allowance(asked), temporary
        self._reserves = {folder: limits.disk_reserve(shutil.disk_usage(folder).free) for folder in disks}
        self._census = Census() if follows else None
        self._top: int | None = None
        self._known: set[int] = set()
        self._passed: Limit | None = None
        self._due = time.monotonic() + _SHORTEST_PAUSE

    def follow(self, top: int) -> None:
        self._top = top

    def due_in(self) -> float:
        return max(0.0, self._due - time.monotonic())

    def check(self) -> Limit | None:
        """The limit for which the whole job must be stopped now."""
        if self.due_in():
            return None
        started = time.thread_time()
        limit = self._look()
        cost = time.thread_time() - started
        # Looking takes a fiftieth of a core, and more only for a job of very many processes or files.
        self._due = time.monotonic() + max(_SHORTEST_PAUSE, min(50 * cost, _LONGEST_PAUSE), 4 * cost)
        return limit

    def passed(self) -> Limit | None:
        """After the job's end: the limit that it met and outlived."""
        self._temporary_files([])
        return self._passed

    def _look(self) -> Limit | None:
        if any(shutil.disk_usage(folder).free < reserve for folder, reserve in self._reserves.items()):
            return "disk"
        if self._census is None or self._top is None:
            return None
        processes = self._census.take(self._top)
        if sum(process.threads for process in processes) > self._allowed.processes:
            return "processes"
        files = self._temporary_files(processes)
        if max(files, default=0) > self._allowed.temporary:
            return "temporary"
        self._offer_first(processes)
        return self._fit_memory(processes, sum(files) if self._temporary and self._temporary.in_memory else 0)

    def _temporary_files(self, processes: list[Process]) -> list[int]:
        used = self._temporary.used(processes) if self._temporary else []
        if max(used, default=0) >= self._allowed.temporary:
            self._passed = self._passed or "temporary"
        return used

    def _offer_first(self, processes: list[Process]) -> None:
        """Several jobs may together use up the machine. The kernel is to kill one of their processes then."""
        pids = {process.pid for process in processes}
        for pid in pids - self._known:
            with suppress(OSError):
                Path(f"/proc/{pid}/oom_score_adj").write_bytes(b"1000")
        self._known = pids

    def _fit_memory(self, processes: list[Process], files: int) -> Limit | None:
        """The largest processes are killed, as in a control group, so that a runner survives one test of many."""

        def total() -> int:
            shared = sum(process.shared for process in processes)  # mostly those files, mapped
            return sum(process.private for process in processes) + max(shared, files)

        if total() <= self._allowed.memory:
            return None
        processes = sorted(map(fair_share, processes), key=lambda process: process.private + process.shared)
        while processes and total() > self._allowed.memory:
            self._passed = self._passed or "memory"
            try:
                os.kill(processes.pop().pid, signal.SIGKILL)
            except ProcessLookupError:
                continue
            except PermissionError:
                return "memory"
        return None
