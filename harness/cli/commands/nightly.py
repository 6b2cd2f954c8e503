"""Update the jail, build all ports, rerun all tests, compare with the last complete night, report, and prune.

The run's folder gets summary.md and report/. Locks are ignored, and the drift from them is reported.
Exit 1 means a failure or a regression, new or not; exit 3 a fault of the host.

examples:
  harness nightly --full
  harness nightly --previous https://ci.example.org/nightly/latest/ --keep 14
"""

import argparse
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import msgspec

from harness.cli import output, values
from harness.cli.build_flags import add_build_flags, add_cluster_flag, add_test_flags, request_of
from harness.cli.building import carry_out, tell_summary
from harness.cli.commands.diff import add_diff_flags
from harness.cli.context import open_jail
from harness.errors import InputError
from harness.logs.findings import parse_fail_on
from harness.recipe.tree import find_tree, origins
from harness.report import github
from harness.report.html.site import write_site
from harness.report.markdown.summary import summary_markdown
from harness.report.terminal.diff import render_terminal
from harness.runs.catalog import list_runs
from harness.runs.compare.ignore import ignore_patterns
from harness.runs.compare.runs import diff_runs
from harness.runs.nights import history
from harness.runs.nights.previous import adopt
from harness.runs.run import Run, kept_runs
from harness.store.files import remove_tree, write_atomic


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--previous", metavar="PATH|URL", help="an earlier night: its folder, logs/ or an archive of either"
    )
    parser.add_argument("--keep", type=values.positive, default=30, metavar="N", help="runs to keep (default: 30)")
    parser.add_argument("--no-update", action="store_true", help="leave the jail and its package lists as they are")
    add_diff_flags(parser)
    add_cluster_flag(parser)
    add_build_flags(parser)
    add_test_flags(parser)


def _prune(logs: Path, keep: int, needed: Iterable[Path]) -> None:
    for folder in set(list_runs(logs)[:-keep]) - set(needed):
        remove_tree(folder)


def run(args: argparse.Namespace) -> int:
    if args.locked:
        raise InputError("nightly ignores locks: it is there to meet new packages", "use `harness test --all --locked`")
    tree = find_tree(args.tree)
    logs = args.logs or tree / "logs"
    ignore, fail_on = ignore_patterns(tree, args.ignore), parse_fail_on(args.fail_on or ["default"])
    request = request_of(args, tree, origins(tree), retest=True)
    adopted, lack = adopt(args.previous, logs) if args.previous else (None, None)
    notes = [f"--previous gave no history: {lack}"] if lack else []
    nights = (night for night in kept_runs(logs) if night.complete and night.record.command == "nightly")
    previous = next(nights, None) or (Run.read(adopted) if adopted else None)
    with open_jail(args) as jail:
        if not args.no_update and not args.offline:
            jail.base.update()
        record, folder = carry_out(args, request, jail)

    tonight = Run(folder, record)
    compare = partial(diff_runs, ignore=ignore, fail_on=fail_on)
    diff = compare(previous, tonight) if previous else None
    past = history.carry_on(tonight, previous, notes)
    since_good = history.since_last_good(tonight, past, compare)
    markdown = summary_markdown(tonight, previous, diff, past, since_good, notes)
    write_atomic(folder / "summary.md", markdown.encode())
    page = write_site(tonight, folder / "report", previous, diff, past, since_good)
    # Tonight need not sort last: the clock of the runner that `--previous` came from may be ahead.
    _prune(logs, args.keep, [folder, *([previous.folder] if previous and not tonight.complete else [])])

    if github.active():
        github.append_summary(markdown)
    notes += [
        render_terminal(diff, previous.id, tonight.id)
        if diff and previous
        else "There is no earlier night to compare with."
    ]
    notes += [
        f"{origin} has failed since {s.first_bad}" for origin, s in past.failing.items() if s.first_bad != tonight.id
    ]
    tell_summary(args, record, folder, *notes, f"Summary: {folder / 'summary.md'}", f"Report: {page}")
    document = msgspec.to_builtins(record) | {
        "previous": previous.id if previous else None,
        "diff": diff,
        "history": past,
    }
    return output.conclude(args, document, record.exit_code or int(bool(diff and diff.regressed)))
