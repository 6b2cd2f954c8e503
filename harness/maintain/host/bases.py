"""Lists and removes the base systems of a cache."""

from collections.abc import Callable

from harness.errors import InputError
from harness.jail.base import BaseRecord
from harness.jail.jail import Jail
from harness.store import gc
from harness.store.cache import Cache
from harness.store.records import Record
from harness.text import suggest

# What is made from a base system, and is of no use without one.
_SYSTEM = ("bases", "roots", "lists", "resolutions")


class BaseSummary(Record, frozen=True, kw_only=True):
    name: str
    architecture: str
    packages: int
    updated: str


def base_records(cache: Cache) -> dict[str, BaseRecord]:
    """By their key in the cache."""
    keys = sorted(path.name for path in cache.top.glob("entries/jails/*"))
    return {key: record for key in keys if (record := cache.peek("jails", key, BaseRecord))}


def list_bases(cache: Cache) -> list[BaseSummary]:
    return [
        BaseSummary(name=base.name, architecture=base.architecture, packages=len(base.packages), updated=base.updated)
        for base in base_records(cache).values()
    ]


def remove_bases(jail: Jail, name: str | None, notify: Callable[[str], None], *, images: bool = False) -> None:
    """The one of that name, or all. Their layers and lists go with the last. `images` is for the engine docker."""
    records = base_records(jail.cache)
    if name and name not in (names := [record.name for record in records.values()]):
        raise InputError(f'no base system "{name}"', suggest(name, names))
    doomed = {key for key, record in records.items() if name in (None, record.name)}
    last = len(doomed) == len(records)
    for item in list(gc.items(jail.cache)):
        wanted = item.key in doomed if item.kind == "jails" else last and item.kind in _SYSTEM
        if wanted and not gc.remove(jail.cache, item):
            notify(f"A run is using a part of it ({item.kind}), which stays")
    if images:
        notify(f"{jail.engine.remove_roots()} Docker images removed")
