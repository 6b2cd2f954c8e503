"""Say what a build log holds and, if it failed, the one line that says why.

It reads the logs of harness, dsynth, Synth, poudriere and sbuild, and plain CI logs, compressed or not.

examples:
  harness explain logs/latest/category___name.log
  harness explain https://ci.example.org/job/12/log.txt.gz --json
  make 2>&1 | harness explain -
"""

import argparse

from harness.cli import output
from harness.cli.context import workspace_of
from harness.report.terminal.explanation import explanation_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="a file, a URL, or - for standard input")
    parser.add_argument("--all", action="store_true", help="list every item of each section")


def run(args: argparse.Namespace) -> int:
    found = workspace_of(args).explain(args.log)
    if args.json:
        output.print_json(found)
    else:
        output.say("\n".join(explanation_lines(found, everything=args.all)))
    return 0
