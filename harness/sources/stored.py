"""Distfiles in the cache, filed by content or by commit."""

from pathlib import Path

from harness.recipe.distinfo import PinnedByCommit
from harness.recipe.port import Distfile
from harness.store.cache import Cache

_FILE = "distfile"


def _key(file: Distfile) -> str:
    """A commit's is the hash of no file, so that none can take its place. It starts with what `gc` finds in recipes."""
    return f"{file.commit}-{file.sha256}" if isinstance(file, PinnedByCommit) else file.sha256


def find_distfile(cache: Cache, file: Distfile) -> Path | None:
    folder = cache.find("distfiles", _key(file))
    return folder / _FILE if folder else None


def keep_distfile(cache: Cache, file: Distfile, verified: Path) -> Path:
    return cache.obtain("distfiles", _key(file), lambda folder: verified.rename(folder / _FILE)) / _FILE
