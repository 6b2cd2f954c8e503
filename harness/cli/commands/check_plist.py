"""Stage a port, and report the files that its pkg-plist lacks (orphaned) or lists in vain (missing).

It is `harness build --until check-plist`.

example:
  harness check-plist graphics/glslang
"""

import argparse

from harness.cli.build_flags import add_build_flags, add_origins, chosen_origins, request_of
from harness.cli.building import carry_out, conclude
from harness.cli.context import open_jail
from harness.recipe.tree import find_tree


def configure(parser: argparse.ArgumentParser) -> None:
    add_origins(parser)
    add_build_flags(parser)
    parser.set_defaults(until="check-plist")


def run(args: argparse.Namespace) -> int:
    tree = find_tree(args.tree)
    with open_jail(args) as jail:
        return conclude(args, *carry_out(args, request_of(args, tree, chosen_origins(args, tree)), jail))
