"""Stage a port and write its pkg-plist. Comments, substitutions and the lines of options that are off are kept.

example:
  harness makeplist graphics/glslang
"""

import argparse

from harness.cli import output
from harness.cli.build_flags import add_build_flags, request_of
from harness.cli.context import open_jail
from harness.errors import PortError
from harness.maintain.debugging.states import reach
from harness.maintain.updating.makeplist import write_plist
from harness.recipe.tree import as_origin, find_tree
from harness.report.terminal.live import open_display


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origin", type=as_origin, metavar="ORIGIN")
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    request = request_of(args, find_tree(args.tree), [args.origin])
    with open_jail(args) as jail:
        with open_display() as display:
            state = reach(request, jail, display, "stage")
        if state.failed:
            raise PortError(f"{args.origin} fails in stage", f"`harness build {args.origin}` says why")
        added, removed = write_plist(state.plan.port, state.work / "stage", jail.architecture)
    output.tell(args, *(f"+ {name}" for name in added), *(f"- {name}" for name in removed))
    output.tell(args, f"recipes/{args.origin}/pkg-plist: {len(added)} added, {len(removed)} removed")
    return output.conclude(args, {"origin": args.origin, "added": added, "removed": removed})
