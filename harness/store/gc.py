"""Keeps the cache under a size. What has been unused the longest goes first; what is in use or needed stays."""

from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.store.cache import ENTRY, Cache, read_entry
from harness.store.files import make_readable, walk
from harness.store.records import Record

# A shell's edits are the user's own work, and cannot be made again.
PRECIOUS = "workspaces"

Name = tuple[str, str]  # an entry's kind and key


class Item(NamedTuple):
    used: float
    size: int
    kind: str
    path: Path
    claim: str

    @property
    def key(self) -> str:
        """Of an entry; a mutable folder has none."""
        return self.path.parent.name


class Collection(Record, frozen=True, kw_only=True):
    before: int
    after: int
    removed: int
    kept: dict[str, int]  # bytes, by kind
    needed: int = 0  # bytes that stay whatever the limit, since locks, recipes or kept runs name them
    needed_by: tuple[str, ...] = ()  # the folders that hold those


def _size(folder: Path) -> int:
    total = 0
    with suppress(OSError):  # a live run may be changing it
        make_readable(folder)
        for _, entry in walk(folder):
            total += entry.stat(follow_symlinks=False).st_blocks * 512
    return total


def items(cache: Cache) -> Iterator[Item]:
    for home in cache.top.glob("entries/*/*"):
        entry = read_entry(home)
        with suppress(FileNotFoundError):
            for path in (path for path in home.iterdir() if path.is_dir()):
                if entry and path.name == entry.folder:
                    yield Item((home / ENTRY).stat().st_mtime, entry.size, home.parent.name, path, path.name)
                else:  # replaced, or left by a killed run
                    yield Item(0, _size(path), home.parent.name, path, path.name)
    for path in cache.top.glob("mutable/*/*"):
        with suppress(FileNotFoundError):
            yield Item(path.stat().st_mtime, _size(path), path.parent.name, path, f"{path.parent.name}/{path.name}")


def stored_names(cache: Cache) -> set[Name]:
    return {(home.parent.name, home.name) for home in cache.top.glob("entries/*/*")}


def remove(cache: Cache, item: Item) -> bool:
    if item.path.parent.parent.name == "mutable":
        return cache.discard(item.path, item.claim)
    home = item.path.parent
    with cache.lock("entry", home.name):
        if not cache.discard(item.path, item.claim):
            return False
        if not any(path.is_dir() for path in home.glob("*")):
            cache.discard(home, item.claim)
    return True


def collect(
    cache: Cache, limit: int, *, needed: Set[Name] = frozenset(), workspaces: bool = False, dry_run: bool = False
) -> Collection:
    cache.sweep()
    found = sorted(items(cache))
    before = size = sum(item.size for item in found)
    kept: dict[str, int] = {}
    removed = 0
    spared = {item for item in found if item.used and (item.kind, item.key) in needed}
    for item in found:
        wanted = (size > limit or not item.used or not limit) and (workspaces or item.kind != PRECIOUS)
        if wanted and item not in spared and (dry_run or remove(cache, item)):
            size, removed = size - item.size, removed + 1
        else:
            kept[item.kind] = kept.get(item.kind, 0) + item.size
    return Collection(
        before=before,
        after=size,
        removed=removed,
        kept=dict(sorted(kept.items())),
        needed=sum(item.size for item in spared),
    )
