"""Distfiles in the cache, filed by content."""

from pathlib import Path

from harness.recipe.port import Distfile
from harness.store.cache import Cache

_FILE = "distfile"


def find_distfile(cache: Cache, file: Distfile) -> Path | None:
    folder = cache.find("distfiles", file.sha256)
    return folder / _FILE if folder else None


def keep_distfile(cache: Cache, file: Distfile, verified: Path) -> Path:
    return cache.obtain("distfiles", file.sha256, lambda folder: verified.rename(folder / _FILE)) / _FILE
