"""The copy of a build's state from which the next run resumes, should the current phase fail."""

import time
from pathlib import Path

from harness.runs.build.stored import STATE
from harness.store.cache import Cache
from harness.store.files import copy_tree, walk

_SECOND = 10**9
_TICK = _SECOND // 20  # longer than a tick of the clock that dates files


class Backup:
    def __init__(self, cache: Cache, folder: Path) -> None:
        self._cache, self._folder = cache, folder
        self._copied: list[tuple[str, int, int]] | None = None

    def take(self, state: Path) -> None:
        """Most ports have phases that do nothing, and after one of those the last copy still stands."""
        if self._copied is not None and self._copied == _marks(state):
            return
        self._copied = None
        self._cache.throw_away(self._folder)
        copy_tree(state, self._folder / STATE)
        now, marks = time.time_ns(), _marks(state)
        # A change in the same tick as the last one would not show, and some file systems count only seconds.
        if all(changed % _SECOND and changed < now - _TICK for _, _, changed in marks):
            self._copied = marks


def _marks(state: Path) -> list[tuple[str, int, int]]:
    return [(name, (s := entry.stat(follow_symlinks=False)).st_ino, s.st_ctime_ns) for name, entry in walk(state)]
