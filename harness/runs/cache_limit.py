"""Shrinks the cache at the end of a run, if it has grown past its limit."""

import sys
from collections.abc import Callable

from harness.errors import HarnessError, InputError, as_harness_error
from harness.store.cache import Cache
from harness.store.files import folder_size
from harness.store.sizes import VARIABLE, cache_limit

_ROOM = 0.9  # it shrinks to this share of the limit, so that the next few runs need not


def limit_cache(cache: Cache, notify: Callable[[str], None], *, always_works: bool = False) -> None:
    """Have it shrunk just before its claims are released, since they protect what this run has used.

    A run that added no entry has written to no tool's folder either, unless it `always_works`.
    """
    if (limit := cache_limit()) is None:
        return

    def keep_within() -> None:
        if isinstance(sys.exception(), KeyboardInterrupt):
            return
        try:
            if _may_be_over(cache, limit, measure=always_works or cache.has_added):
                _shrink(cache, limit, notify)
        except (HarnessError, OSError) as error:
            notify(f"The cache could not be kept within its limit: {as_harness_error(error).message}")

    cache.claims.before_release.append(keep_within)


def _may_be_over(cache: Cache, limit: int, *, measure: bool) -> bool:
    account = cache.usage.read()
    if account and measure and cache.mutable_used:
        for name in sorted(cache.mutable_used):
            if (size := folder_size(cache.top / "mutable" / name)) != account.mutable.get(name):
                cache.usage.measured(name, size)
        account = cache.usage.read()
    return account is None or (account.size > limit and (account.shrunk_for is None or account.shrunk_for > limit))


def _shrink(cache: Cache, limit: int, notify: Callable[[str], None]) -> None:
    from harness.store import gc

    found = gc.survey(cache)
    if sum(item.size for item in found) <= limit:
        return
    from harness.jail.needed import BY_HASH, current_systems, needed_entries

    present = gc.stored_names(cache)
    spared = current_systems(cache) | {name for name in present if cache.has_reader(*name)}
    try:
        spared = spared.union(*needed_entries(cache, present, tidy=True).values())
    except InputError as error:
        notify(f"The cache keeps all its downloads, since it cannot tell which are needed: {error.message}")
        spared |= {(kind, key) for kind, key in present if kind in BY_HASH}
    result = gc.collect(cache, int(limit * _ROOM), needed=spared, found=found)
    cache.usage.shrunk(limit)
    before, after, most = (f"{size / (1 << 20):,.0f} MiB" for size in (result.before, result.after, limit))
    if result.after > limit:
        notify(f"The cache holds {after}, over its limit of {most} ({VARIABLE}), as the rest is in use or needed")
    else:
        notify(f"The cache was over its limit of {most} ({VARIABLE}), and has shrunk from {before} to {after}")
