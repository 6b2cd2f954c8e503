"""List, update and remove base systems. The first build makes one by itself.

examples:
  harness jail list
  harness jail update
  harness jail remove --engine docker
"""

import argparse

from harness.cli import output
from harness.cli.context import add_engine_flags, workspace_of
from harness.maintain.host.bases import list_bases, remove_bases


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "update", "remove"), default="list")
    parser.add_argument("name", nargs="?", help="for remove: a name from the list (default: all)")
    add_engine_flags(parser)


def run(args: argparse.Namespace) -> int:
    jail = workspace_of(args).open_jail()
    if args.action == "update":
        jail.base.update()
    elif args.action == "remove":
        remove_bases(jail, args.name, output.progress, images=args.engine == "docker")
    jails = list_bases(jail.cache)
    lines = [f"{base.name}  {base.architecture}  {base.packages} packages  updated {base.updated}" for base in jails]
    output.tell(args, *lines or ["There is no base system."])
    return output.conclude(args, {"jails": jails})
