"""Run the test phase again, whatever it gave before. A port is built first if it has to be.

examples:
  harness test misc/hello -k Convolution --driver lavapipe
  harness test misc/hello --full
  harness test --all --shard 2/4
"""

import argparse

from harness.cli.build_flags import (
    add_build_flags,
    add_cluster_flag,
    add_origins,
    add_test_flags,
    chosen_origins,
    options_of,
)
from harness.cli.building import build_and_tell
from harness.recipe.tree import find_tree


def configure(parser: argparse.ArgumentParser) -> None:
    add_origins(parser)
    add_test_flags(parser)
    add_cluster_flag(parser)
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    ports = chosen_origins(args, find_tree(args.tree))
    return build_and_tell(args, lambda workspace: workspace.test(ports, **options_of(args)))
