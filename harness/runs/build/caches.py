"""How much of a phase's work ccache and the cache of modules saved it. Its time means little without that."""

import os
from contextlib import suppress
from pathlib import Path

from harness.phases.context import Context
from harness.store.records import CacheState

_MISSES, _HITS = 4, (8, 22)  # their places in ccache's files of counters


class CacheUse:
    """Made before the phase, and asked after it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._before = self._counts()

    def state(self) -> CacheState:
        if self._context.earlier.incremental:
            return "mixed"
        hits, misses, modules = (now - was for now, was in zip(self._counts(), self._before, strict=True))
        if modules or (self._makes_modules and not self._context.settings.cache):
            # With no module to start from, the phase may also have had to install the shader compiler.
            return "mixed" if self._before[2] or hits else "unknown"
        if self._makes_modules and not misses:
            return "warm"
        return "cold" if hits * 10 <= misses else "mixed" if misses else "warm"

    @property
    def _makes_modules(self) -> bool:
        section, phase = self._context.recipe.spirv, self._context.phase
        return section is not None and (phase == "spirv" or (phase == "build" and bool(section.collect)))

    def _counts(self) -> tuple[int, int, int]:
        context = self._context
        hits = misses = modules = 0
        if context.settings.cache and not context.earlier.incremental:
            cache, slug = context.jail.cache, context.port.slug
            if context.settings.ccache and context.phase in ("configure", "build", "stage"):
                hits, misses = _ccache_counts(cache.mutable("ccache", slug))
            if self._makes_modules:
                with os.scandir(cache.mutable("spirv", slug)) as entries:
                    modules = sum(entry.inode() for entry in entries)  # it changes with each that is written
        return hits, misses, modules


def _ccache_counts(folder: Path) -> tuple[int, int]:
    hits = misses = 0
    for path in (*folder.glob("?/stats"), *folder.glob("?/?/stats")):
        # Recipe code can write there, and so may leave anything under that name.
        with suppress(OSError, ValueError, IndexError):
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    counters = file.read(4096).split()
                hits, misses = hits + sum(int(counters[at]) for at in _HITS), misses + int(counters[_MISSES])
    return hits, misses
