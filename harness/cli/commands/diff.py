"""Reduce two logs, runs or folders of logs to what changed."""

import argparse
from pathlib import Path

from harness.cli import output
from harness.logs.diff import diff_logs
from harness.logs.findings import judge, parse_fail_on
from harness.logs.folders import diff_folders


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument("--fail-on", action="append", metavar="KINDS")


def run(args: argparse.Namespace) -> int:
    old, new = Path(args.old), Path(args.new)
    findings = diff_folders(old, new) if old.is_dir() else diff_logs(args.old, args.new)
    diff = judge(findings, parse_fail_on(args.fail_on or ["default"]))
    if args.json:
        output.print_json(diff)
    else:
        for finding in diff.findings:
            output.say("\n    ".join([f"{finding.severity}: {finding.summary}", *finding.details]))
    return int(diff.regressed)
