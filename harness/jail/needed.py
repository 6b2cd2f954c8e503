"""Which entries of a cache cannot be fetched again as they are: pinned downloads, and base systems with their lists."""

from pathlib import Path

from harness.jail.base import BaseRecord
from harness.jail.providers.apt.commands import state_of
from harness.store.cache import Cache, read_entry
from harness.store.gc import Name
from harness.store.needs import Needs, needs_of

BY_HASH = ("debs", "distfiles")


def base_records(cache: Cache) -> dict[str, BaseRecord]:
    """By their key in the cache."""
    keys = sorted(path.name for path in cache.top.glob("entries/jails/*"))
    return {key: record for key in keys if (record := cache.peek("jails", key, BaseRecord))}


def needed_entries(cache: Cache, present: set[Name], *, tidy: bool) -> dict[Path, set[Name]]:
    """For each tree or folder of runs: what its locks, recipes and kept runs name."""
    return {needs.folder: _entries(cache, needs, present) for needs in needs_of(cache, tidy=tidy)}


def _entries(cache: Cache, needs: Needs, present: set[Name]) -> set[Name]:
    names = {(kind, key) for kind, key in present if kind in BY_HASH and key.partition("-")[0] in needs.hashes}
    # A cache may lack a base system's own packages, and the system is then the only copy of a locked one.
    for key, base in base_records(cache).items():
        if any(own.sha256 in needs.hashes and ("debs", own.sha256) not in present for own in base.packages):
            names |= {("jails", key), ("bases", base.key)}
    return names & present


def current_systems(cache: Cache) -> set[Name]:
    """Without these, the next run would get today's packages, as if the jail had been updated."""
    records = base_records(cache)
    names = {name for key, base in records.items() for name in (("jails", key), ("bases", base.key))}
    states = {base.lists for base in records.values()}
    for home in cache.top.glob("entries/lists/*"):
        if (entry := read_entry(home)) and state_of(home / entry.folder) in states:
            names.add(("lists", home.name))
    return names
