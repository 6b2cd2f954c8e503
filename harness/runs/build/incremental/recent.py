"""Each edit gives a new build. Only the latest stay in the cache, so that editing fills no disk."""

from collections.abc import Iterable

from harness.recipe.port import Port
from harness.store.cache import Cache
from harness.store.files import digest

_KIND, _FORMAT, _MOST = "recent-builds", 1, 4

Entries = list[tuple[str, str]]  # by kind and key


def remember_build(cache: Cache, port: Port, entries: Iterable[tuple[str, str]]) -> None:
    key = digest([_FORMAT, port.slug, ascii(port.checkout)])
    with cache.lock(_KIND, key):
        builds = [list(entries), *(cache.load(_KIND, key, list[Entries]) or ())]
        cache.save(_KIND, key, builds[:_MOST])
    wanted = {entry for build in builds[:_MOST] for entry in build}
    for entry in {entry for build in builds[_MOST:] for entry in build} - wanted:
        cache.forget(*entry)
