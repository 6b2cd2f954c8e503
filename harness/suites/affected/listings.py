"""The files of a source as the patches left it. The build writes among them, so they are noted before it starts."""

import os
from pathlib import Path

from harness.recipe.port import Port
from harness.sources.checkout.listing import printable
from harness.store.cache import LOCAL, Cache
from harness.store.files import digest, file_digest, walk

_KIND, _FORMAT, _MOST = "source-lists", 1, 16

Listing = dict[str, str]  # by name, a file's hash and mode, or where a link leads


def short(sha256: str) -> str:
    return sha256[:20]


def listing_of(folder: Path) -> Listing:
    listing = {}
    for name, entry in walk(folder) if folder.is_dir() else ():
        if entry.is_symlink():
            listing[printable(name)] = f"-> {printable(os.readlink(entry))}"
        elif entry.is_file():
            listing[printable(name)] = short(file_digest(entry.path)) + "*" * bool(entry.stat().st_mode & 0o100)
    return listing


def differing(old: Listing, new: Listing) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


def _entry(key: str) -> str:
    return LOCAL + digest([_FORMAT, key])


def note_source(cache: Cache, port: Port, key: str, work: Path) -> None:
    """`key` is that of the phase patch. Each edit gives a new one, so only a port's latest are kept."""
    cache.save(_KIND, _entry(key), listing_of(work))
    index = _entry(ascii((port.slug, port.home, port.checkout)))
    with cache.lock(_KIND, index):
        keys = list(dict.fromkeys((key, *(cache.load(_KIND, index, list[str]) or ()))))
        cache.save(_KIND, index, keys[:_MOST])
    for old in keys[_MOST:]:
        cache.forget(_KIND, _entry(old))


def noted_source(cache: Cache, key: str) -> Listing | None:
    """Its names start at the build tree's top. None for a build that another machine made."""
    return cache.load(_KIND, _entry(key), Listing)
