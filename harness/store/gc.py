"""Keeps the cache under a size. What has been unused the longest goes first; what is in use or needed stays."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.store import trash
from harness.store.cache import ENTRY, Cache, read_entry
from harness.store.files import folder_size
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

    @property
    def is_mutable(self) -> bool:
        return self.claim == f"{self.kind}/{self.path.name}"


class Collection(Record, frozen=True, kw_only=True):
    before: int
    after: int
    removed: int
    kept: dict[str, int]  # bytes, by kind
    needed: int = 0  # bytes that stay whatever the limit, since locks, recipes or kept runs name them
    needed_by: tuple[str, ...] = ()  # the folders that hold those


def items(cache: Cache) -> Iterator[Item]:
    for home in cache.top.glob("entries/*/*"):
        entry = read_entry(home)
        with suppress(FileNotFoundError):
            for path in (path for path in home.iterdir() if path.is_dir()):
                if entry and path.name == entry.folder:
                    yield Item((home / ENTRY).stat().st_mtime, entry.size, home.parent.name, path, path.name)
                else:  # replaced, or left by a killed run
                    yield Item(0, folder_size(path), home.parent.name, path, path.name)
    for path in cache.top.glob("mutable/*/*"):
        with suppress(FileNotFoundError):
            yield Item(
                path.stat().st_mtime, folder_size(path), path.parent.name, path, f"{path.parent.name}/{path.name}"
            )


def survey(cache: Cache) -> list[Item]:
    """All items, the longest unused first. The account of the cache's size starts anew from them."""
    cache.usage.begin_survey()
    found = sorted(items(cache))
    _account_for(cache, found)
    return found


def _account_for(cache: Cache, found: Sequence[Item]) -> None:
    mutable = {item.claim: item.size for item in found if item.is_mutable}
    cache.usage.end_survey(sum(item.size for item in found if not item.is_mutable), mutable)


def stored_names(cache: Cache) -> set[Name]:
    return {(home.parent.name, home.name) for home in cache.top.glob("entries/*/*")}


def remove(cache: Cache, item: Item) -> bool:
    if item.is_mutable:
        return cache.discard(item.path, item.claim)
    home = item.path.parent
    with cache.lock("entry", home.name):
        if not cache.discard(item.path, item.claim):
            return False
        if not any(path.is_dir() for path in home.glob("*")):
            cache.discard(home, item.claim)
    return True


def collect(
    cache: Cache,
    limit: int,
    *,
    needed: Set[Name] = frozenset(),
    workspaces: bool = False,
    dry_run: bool = False,
    found: Sequence[Item] = (),
) -> Collection:
    """`found` is a survey that the caller has just made."""
    cache.sweep()
    trash.take_out(cache.top / trash.FOLDER, wait=True)
    found = found or survey(cache)
    before = size = sum(item.size for item in found)
    kept: dict[str, int] = {}
    removed: set[Item] = set()
    spared = {item for item in found if item.used and (item.kind, item.key) in needed}
    for item in found:
        wanted = (size > limit or not item.used or not limit) and (workspaces or item.kind != PRECIOUS)
        if wanted and item not in spared and (dry_run or remove(cache, item)):
            size -= item.size
            removed.add(item)
        else:
            kept[item.kind] = kept.get(item.kind, 0) + item.size
    if not dry_run:
        _account_for(cache, [item._replace(size=0) if item in removed else item for item in found])
    return Collection(
        before=before,
        after=size,
        removed=len(removed),
        kept=dict(sorted(kept.items())),
        needed=sum(item.size for item in spared),
    )
