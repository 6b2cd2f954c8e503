"""For each test: since which run it has failed, how often it flaked, and how its time moved.

Without -k or --all, it lists the tests that fail, are flaky or have become slower.

examples:
  harness history
  harness history misc/hello -k Convolution --driver lavapipe
  harness history --all --json
"""

import argparse
from pathlib import Path

from harness.cli import output
from harness.cli.context import workspace_of
from harness.report.terminal.history import history_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origins", nargs="*", metavar="ORIGIN", help="only this port, or ORIGIN@CONFIGURATION")
    for flag, name, unit, text in (
        ("-k", "keywords", "PATTERN", "only tests with this name, this text in suite/name, or this glob"),
        ("--driver", "drivers", "NAME", "only the results on this driver"),
    ):
        parser.add_argument(flag, dest=name, action="append", default=[], metavar=unit, help=text + "; repeatable")
    parser.add_argument("--all", action="store_true", help="every test, also the steady ones")
    parser.add_argument("--logs", type=Path, metavar="DIR", help="where runs are kept (default: logs/ in the tree)")


def run(args: argparse.Namespace) -> int:
    found = workspace_of(args).history(args.origins, keywords=args.keywords, drivers=args.drivers, everything=args.all)
    if not args.json:
        output.tell(args, *history_lines(found, everything=args.all, with_times=bool(args.keywords)))
    return output.conclude(args, found)
