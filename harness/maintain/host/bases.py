"""Lists, updates and removes the base systems of a cache."""

from collections.abc import Callable, Sequence

from harness.errors import InputError
from harness.jail.configuration import RELEASES, parse_base
from harness.jail.jail import Jail
from harness.jail.needed import base_records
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


def list_bases(cache: Cache) -> list[BaseSummary]:
    return [
        BaseSummary(name=base.name, architecture=base.architecture, packages=len(base.packages), updated=base.updated)
        for base in base_records(cache).values()
    ]


def update_named(jail: Jail, names: Sequence[str]) -> None:
    """With no names: the default one, and each other that the cache has."""
    records = base_records(jail.cache)
    if names:
        jail.base.check_named(names)
        own = {record.name for key, record in records.items() if key == jail.base.other("").key}
        bases = [jail.base.other("" if name in own else parse_base(name)) for name in names]
    else:
        made = (jail.base.other(name) for name in (*RELEASES, *(record.name for record in records.values())))
        bases = [jail.base, *(base for base in made if base.key in records)]
    for base in dict.fromkeys(bases):
        base.update()


def remove_bases(jail: Jail, names: Sequence[str], notify: Callable[[str], None], *, images: bool = False) -> None:
    """Those of these names, or all. Their layers and lists go with the last. `images` is for Docker or Podman."""
    records = base_records(jail.cache)
    known = [record.name for record in records.values()]
    for name in (name for name in names if name not in known):
        raise InputError(f'no base system "{name}"', suggest(name, known))
    doomed = {key for key, record in records.items() if not names or record.name in names}
    systems = {records[key].key for key in doomed} - {each.key for key, each in records.items() if key not in doomed}
    last = len(doomed) == len(records)
    for item in list(gc.items(jail.cache)):
        wanted = item.key in doomed if item.kind == "jails" else item.kind in _SYSTEM and (last or item.key in systems)
        if wanted and not gc.remove(jail.cache, item):
            notify(f"A part of it ({item.kind}) is not removed, since a run is using it")
    if images:
        notify(f"{jail.engine.remove_roots()} images removed")
