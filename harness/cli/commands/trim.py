"""Find the tests that add nothing to the others, and leave them to --full.

It keeps a cheap set of tests that runs the same modules and lines, and catches the same planted faults. The rest are
written to baselines/redundant.txt, which you review and commit. A test that is not in that list always runs.

examples:
  harness trim misc/hello
  harness trim misc/hello --driver lavapipe --share 95
"""

import argparse
from pathlib import Path

from harness.cli import output
from harness.cli.build_flags import add_build_flags
from harness.cli.context import workspace_of
from harness.cli.mutating import add_fault_flags, given_by, origin_of, tell_failure
from harness.recipe.yaml_loader import shown
from harness.report.terminal.live import open_display
from harness.report.terminal.mutation import trim_lines


def configure(parser: argparse.ArgumentParser) -> None:
    add_fault_flags(parser)
    parser.add_argument(
        "--driver",
        dest="drivers",
        action="append",
        default=[],
        metavar="NAME",
        help="measure the tests on this driver (default: those of the recipe); repeatable",
    )
    parser.add_argument(
        "--share",
        type=float,
        metavar="PERCENT",
        help="keep tests for only this much of what all cover; each shader still runs (default: as last time, or 100)",
    )
    parser.add_argument("-n", "--dry-run", action="store_true", help="only say how many tests would stay")
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    with open_display() as display:
        workspace = workspace_of(args, display)
        mutated = workspace.trim(origin_of(args, workspace.tree), dry_run=args.dry_run, **given_by(args))
    if not (found := mutated.mutation) or not found.trimmed:
        return tell_failure(args, mutated)
    output.tell(args, *trim_lines(found, found.trimmed))
    if mutated.written:
        output.tell(args, f"The others are listed in {shown(Path(mutated.written))}")
    return output.conclude(args, mutated)
