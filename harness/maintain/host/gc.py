"""Shrinks the cache, and keeps the downloads that locks, recipes and kept runs name."""

import os
from pathlib import Path

from msgspec.structs import replace

from harness.maintain.host.bases import base_records
from harness.store.cache import Cache
from harness.store.gc import Collection, Name, collect, stored_names
from harness.store.needs import Needs, needs_of, remember_folders

_BY_HASH = ("debs", "distfiles")


def shrink_cache(
    cache: Cache, limit: int, *, tree: Path | None = None, workspaces: bool = False, dry_run: bool = False
) -> Collection:
    """`tree` is the caller's own, which counts even if no run of it has told this cache."""
    remember_folders(cache, *([tree] if tree else []))
    present = stored_names(cache)
    needed = {needs.folder: _entries(cache, needs, present) for needs in needs_of(cache, tidy=not dry_run)}
    result = collect(cache, limit, needed=set().union(*needed.values()), workspaces=workspaces, dry_run=dry_run)
    folders = (os.fsencode(folder).decode(errors="replace") for folder, names in needed.items() if names)
    return replace(result, needed_by=tuple(folders))


def _entries(cache: Cache, needs: Needs, present: set[Name]) -> set[Name]:
    names = {(kind, key) for kind, key in present if kind in _BY_HASH and key.partition("-")[0] in needs.hashes}
    # A cache may lack a base system's own packages, and the system is then the only copy of a locked one.
    for key, base in base_records(cache).items():
        if any(own.sha256 in needs.hashes and ("debs", own.sha256) not in present for own in base.packages):
            names |= {("jails", key), ("bases", base.key)}
    return names & present
