"""Join the runs of all shards into one run. A missing shard exits 1, and so does a failure in any.

examples:
  harness merge shard-1/ shard-2/
  harness merge downloaded-artifacts/ --logs merged
"""

import argparse
from pathlib import Path

from harness.cli.building import conclude
from harness.cli.context import workspace_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a shard's run, or a folder that holds some")
    parser.add_argument(
        "--logs", type=Path, metavar="DIR", help="where the joined run goes (default: logs/ in the tree)"
    )


def run(args: argparse.Namespace) -> int:
    workspace = workspace_of(args)
    return conclude(args, workspace, workspace.merge(args.runs))
