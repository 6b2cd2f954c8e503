"""Shrinks the cache, and keeps the downloads that locks, recipes and kept runs name."""

import os
from pathlib import Path

from msgspec.structs import replace

from harness.jail.needed import needed_entries
from harness.store.cache import Cache
from harness.store.gc import Collection, collect, stored_names
from harness.store.needs import remember_folders


def shrink_cache(
    cache: Cache, limit: int, *, tree: Path | None = None, workspaces: bool = False, dry_run: bool = False
) -> Collection:
    """`tree` is the caller's own, which counts even if no run of it has told this cache."""
    remember_folders(cache, *([tree] if tree else []))
    needed = needed_entries(cache, stored_names(cache), tidy=not dry_run)
    result = collect(cache, limit, needed=set().union(*needed.values()), workspaces=workspaces, dry_run=dry_run)
    folders = (os.fsencode(folder).decode(errors="replace") for folder, names in needed.items() if names)
    return replace(result, needed_by=tuple(folders))
