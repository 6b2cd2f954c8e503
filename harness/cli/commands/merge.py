"""Join the runs of all shards into one run. A missing shard exits 1, and so does a failure in any.

examples:
  harness merge shard-1/ shard-2/
  harness merge downloaded-artifacts/ --logs merged
"""

import argparse
from pathlib import Path

from harness.cli.building import conclude, write_exports
from harness.recipe.tree import optional_tree
from harness.runs.catalog import find_run
from harness.runs.merge.runs import merge_runs
from harness.runs.run import Run, runs_below


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a shard's run, or a folder that holds some")
    parser.add_argument(
        "--logs", type=Path, metavar="DIR", help="where the joined run goes (default: logs/ in the tree)"
    )


def run(args: argparse.Namespace) -> int:
    logs = (optional_tree(args.tree) or Path.cwd()) / "logs"
    folders = {folder for word in args.runs for folder in runs_below(Path(word)) or [find_run(word, logs)]}
    record, folder = merge_runs([Run.read(folder) for folder in sorted(folders)], args.logs or logs)
    write_exports(record, folder)
    return conclude(args, record, folder)
