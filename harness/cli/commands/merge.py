"""Join the runs of all shards into one run. It exits 1 if a shard is missing, differs from the others or failed.

examples:
  harness merge shard-1/ shard-2/
  harness merge downloaded-artifacts/ --logs merged
"""

import argparse
from pathlib import Path

from harness.cli.building import conclude, write_exports
from harness.recipe.tree import optional_tree
from harness.runs.merge.runs import merge_runs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a shard's run, or a folder that holds some")
    parser.add_argument(
        "--logs", type=Path, metavar="DIR", help="where the joined run goes (default: logs/ in the tree)"
    )


def run(args: argparse.Namespace) -> int:
    logs = (optional_tree(args.tree) or Path.cwd()) / "logs"
    merged = merge_runs(args.runs, logs, args.logs)
    write_exports(merged.record, merged.folder)
    return conclude(args, merged.record, merged.folder)
