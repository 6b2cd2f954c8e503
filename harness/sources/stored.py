"""Distfiles in the cache, filed by content, or by their pin and their address."""

from pathlib import Path

from harness.recipe.distinfo import PinnedInRecipe
from harness.recipe.port import Distfile
from harness.store.cache import Cache

_FILE = "distfile"


def _key(file: Distfile) -> str:
    return file.key if isinstance(file, PinnedInRecipe) else file.sha256


def find_distfile(cache: Cache, file: Distfile) -> Path | None:
    folder = cache.find("distfiles", _key(file))
    return folder / _FILE if folder else None


def keep_distfile(cache: Cache, file: Distfile, verified: Path) -> Path:
    return cache.obtain("distfiles", _key(file), lambda folder: verified.rename(folder / _FILE)) / _FILE
