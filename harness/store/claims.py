"""Which names in a cache a live process is using. The kernel drops a claim when its process dies, however it dies."""

import fcntl
import functools
import hashlib
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.interrupt import pause


class Claims:
    """Locks on single bytes of one file, so that any number of claims costs one descriptor."""

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self._own: Counter[str] = Counter()
        self._guard = threading.Lock()  # these locks belong to the process, so its threads need one of their own

    def claim(self, name: str) -> None:
        with self._guard:
            if name not in self._own:
                fcntl.lockf(self._file, fcntl.LOCK_SH, 1, _offset(name))
            self._own[name] += 1

    def release(self, name: str) -> None:
        """Undo one claim."""
        with self._guard:
            self._own[name] -= 1
            if not self._own[name]:
                del self._own[name]
                fcntl.lockf(self._file, fcntl.LOCK_UN, 1, _offset(name))

    @contextmanager
    def if_unclaimed(self, name: str) -> Iterator[bool]:
        """Whether nobody uses the name. If so, nobody can start to until the block ends."""
        with self._guard:
            try:
                free = name not in self._own
                if free:
                    fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _offset(name))
            except (BlockingIOError, PermissionError):
                free = False
            try:
                yield free
            finally:
                if free:
                    fcntl.lockf(self._file, fcntl.LOCK_UN, 1, _offset(name))


class OwnClaims:
    """One holder's claims, which it can give up together while the process lives on."""

    def __init__(self, claims: Claims) -> None:
        self._claims, self._guard = claims, threading.Lock()
        self._own: Counter[str] = Counter()
        self.if_unclaimed = claims.if_unclaimed
        self.before_release: list[Callable[[], object]] = []  # what `release_all` does first, once, from the last

    def claim(self, name: str) -> None:
        self._claims.claim(name)
        with self._guard:
            self._own[name] += 1

    def release(self, name: str) -> None:
        with self._guard:
            if self._own[name]:
                self._own[name] -= 1
                self._claims.release(name)

    def release_all(self) -> None:
        try:
            while self.before_release:
                self.before_release.pop()()
        finally:
            for name in list(self._own.elements()):
                self.release(name)


def _offset(name: str) -> int:
    return int.from_bytes(hashlib.sha256(os.fsencode(name)).digest()[:7], "big")


@functools.cache
def claims_of(path: Path) -> Claims:
    """One for each file: closing a second descriptor would drop all of the process's locks."""
    return Claims(path)


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Keep every other thread and process out of the block."""
    import filelock  # slow to import, and a run with nothing to do takes no lock

    # Each lock has a descriptor of its own, so threads exclude each other. A soft one would outlive its process.
    lock = filelock.FileLock(path, fallback_to_soft=False)
    while True:
        try:
            held = lock.acquire(blocking=False)
            break
        except filelock.Timeout:
            pause(0.02)  # a thread that waited inside the library could not be interrupted
    with held:
        yield
