"""List, update and remove base systems. The first build makes one by itself.

examples:
  harness jail list
  harness jail update
  harness jail remove --engine docker
"""

import argparse

from harness.cli import output
from harness.cli.context import add_engine_flags, open_jail
from harness.errors import InputError
from harness.jail.base import BaseRecord
from harness.store import gc
from harness.store.cache import Cache
from harness.text import suggest

# What is made from a base system, and is of no use without one.
_SYSTEM = ("bases", "roots", "lists", "resolutions")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "update", "remove"), default="list")
    parser.add_argument("name", nargs="?", help="for remove: a name from the list (default: all)")
    add_engine_flags(parser)


def _records(cache: Cache) -> dict[str, BaseRecord]:
    keys = sorted(path.name for path in cache.top.glob("entries/jails/*"))
    return {key: record for key in keys if (record := cache.peek("jails", key, BaseRecord))}


def _remove(cache: Cache, name: str | None) -> None:
    records = _records(cache)
    if name and name not in (names := [record.name for record in records.values()]):
        raise InputError(f'no base system "{name}"', suggest(name, names))
    doomed = {key for key, record in records.items() if name in (None, record.name)}
    for item in list(gc.items(cache)):
        wanted = item.path.parent.name in doomed if item.kind == "jails" else item.kind in _SYSTEM
        if wanted and (item.kind == "jails" or len(doomed) == len(records)) and not gc.remove(cache, item):
            output.progress(f"A run is using a part of it ({item.kind}), which stays")


def run(args: argparse.Namespace) -> int:
    with open_jail(args) as jail:
        if args.action == "update":
            jail.base.update()
        elif args.action == "remove":
            _remove(jail.cache, args.name)
            if args.engine == "docker":
                output.progress(f"{jail.engine.remove_roots()} Docker images removed")
        jails = [
            {"name": r.name, "architecture": r.architecture, "packages": len(r.packages), "updated": r.updated}
            for r in _records(jail.cache).values()
        ]
    lines = ["{name}  {architecture}  {packages} packages  updated {updated}".format(**facts) for facts in jails]
    output.tell(args, *lines or ["There is no base system."])
    return output.conclude(args, {"jails": jails})
