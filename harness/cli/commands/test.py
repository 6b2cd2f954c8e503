"""Run the tests again, even if they passed before and nothing has changed. It builds first if it has to.

examples:
  harness test misc/hello -k Convolution --driver lavapipe
  harness test misc/hello --full
  harness test --watch -k Convolution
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
from harness.cli.watching import add_watch_flag, once_or_on_each_save


def configure(parser: argparse.ArgumentParser) -> None:
    add_origins(parser)
    add_watch_flag(parser)
    add_test_flags(parser, affected=True)
    add_cluster_flag(parser)
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    options = options_of(args)
    return once_or_on_each_save(args, lambda workspace: workspace.test(chosen_origins(args, workspace.tree), **options))
