"""Reduce two logs, two runs or two folders of logs to what changed, worst first. Exit 1 means a regression.

examples:
  harness diff logs/2026-01-01_03h00m00.000s logs/latest
  harness diff good.log.xz bad.log --fail-on default,warning
  harness diff last-night/ tonight/ --format markdown
"""

import argparse
import os
import sys
from contextlib import suppress
from pathlib import Path

from harness.cli import output
from harness.credentials import without_credentials
from harness.errors import InputError
from harness.logs.diff import diff_logs
from harness.logs.findings import KINDS, Diff, judge, parse_fail_on
from harness.recipe.tree import optional_tree
from harness.runs.compare.ignore import ignore_patterns


def add_diff_flags(parser: argparse.ArgumentParser) -> None:
    kinds = ", ".join(KINDS)
    parser.add_argument(
        "--fail-on",
        action="append",
        metavar="KINDS",
        help=f"what counts as a regression: default (outcome, test, coverage), any, none, or some of {kinds}",
    )
    parser.add_argument("--ignore", action="append", default=[], metavar="REGEX", help="do not compare such lines")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a log (file, URL or -), a run, or a folder of logs")
    parser.add_argument("new", metavar="NEW", help="another of the same kind")
    parser.add_argument("--format", choices=("terminal", "json", "markdown", "html"), default="terminal")
    parser.add_argument("--all", action="store_true", help="on the terminal, cut nothing short")
    add_diff_flags(parser)


def _kind(word: str, tree: Path | None) -> tuple[str, Path]:
    path = Path(word)
    with suppress(OSError):  # a URL can be too long for a file's name
        for folder in (path.parent if path.name == "run.json" else path, *([tree / "logs" / word] if tree else [])):
            if (folder / "run.json").is_file():
                return "run", folder
        if path.is_dir():
            return "folder", path
    return "log", path


def _compare(args: argparse.Namespace) -> Diff:
    tree = optional_tree(args.tree)
    ignore, fail_on = ignore_patterns(tree, args.ignore), parse_fail_on(args.fail_on or ["default"])
    (old_kind, old), (new_kind, new) = _kind(args.old, tree), _kind(args.new, tree)
    if old_kind == new_kind == "run":
        from harness.runs.compare.runs import diff_runs
        from harness.runs.run import Run

        return diff_runs(Run.read(old), Run.read(new), ignore=ignore, fail_on=fail_on)
    if "log" not in (old_kind, new_kind):
        from harness.logs.folders import diff_folders

        return judge(diff_folders(old, new, ignore=ignore), fail_on)
    if old_kind != new_kind:
        word, other = (args.old, new_kind) if old_kind == "log" else (args.new, old_kind)
        problem = f"is a log, and the other is a {other}" if "://" in word or Path(word).exists() else "does not exist"
        raise InputError(f"{without_credentials(word)}: {problem}", "give two logs, two runs or two folders of logs")
    if args.old == args.new == "-":
        raise InputError("only one of the logs can come from standard input")
    return judge(diff_logs(args.old, args.new, ignore=ignore), fail_on)


def run(args: argparse.Namespace) -> int:
    diff, names = _compare(args), (without_credentials(args.old), without_credentials(args.new))
    if args.json or args.format == "json":
        output.print_json(diff)
    elif args.format == "markdown":
        from harness.report.markdown.diff import render_markdown

        sys.stdout.write(render_markdown(diff, *names))
    elif args.format == "html":
        from harness.report.html.site import render_diff

        sys.stdout.write(render_diff(diff, *names))
    else:
        from harness.report.terminal.diff import render_terminal

        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        sys.stdout.write(render_terminal(diff, *names, colour=colour, everything=args.all))
    return int(diff.regressed)
