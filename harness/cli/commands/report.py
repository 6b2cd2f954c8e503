"""Write a run as a static site that opens from disk and needs no network.

examples:
  harness report
  harness report logs/latest -o public --previous last-night/
"""

import argparse
from functools import partial
from pathlib import Path

from harness.cli import output
from harness.cli.commands.diff import add_diff_flags
from harness.logs.findings import parse_fail_on
from harness.recipe.tree import optional_tree
from harness.report.html.site import write_site
from harness.runs.catalog import find_run
from harness.runs.compare.ignore import ignore_patterns
from harness.runs.compare.runs import diff_runs
from harness.runs.nights.history import read_history, since_last_good
from harness.runs.run import Run, run_before


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", default="latest", metavar="RUN", help="a run's folder (default: the latest)")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: report/ in the run's folder")
    parser.add_argument("--previous", metavar="RUN", help="the run to compare with (default: the one before)")
    add_diff_flags(parser)


def run(args: argparse.Namespace) -> int:
    tree = optional_tree(args.tree)
    logs = tree / "logs" if tree else None
    ignore, fail_on = ignore_patterns(tree, args.ignore), parse_fail_on(args.fail_on or ["default"])
    shown = Run.read(find_run(args.run, logs))
    previous = Run.read(find_run(args.previous, logs)) if args.previous else run_before(shown, shown.folder.parent)
    compare, past = partial(diff_runs, ignore=ignore, fail_on=fail_on), read_history(shown)
    diff, since_good = compare(previous, shown) if previous else None, since_last_good(shown, past, compare)
    page = write_site(shown, args.output or shown.folder / "report", previous, diff, past, since_good)
    output.tell(args, str(page))
    return output.conclude(args, {"report": page, "previous": previous.id if previous else None})
