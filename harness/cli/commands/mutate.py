"""Plant small faults in a port's shaders, one at a time, and list those that no test catches.

Nothing is built again for a fault, and only the tests to which it makes a difference run. What has been tried is kept,
so after Ctrl-C, or when the time has run out, the same command goes on from there.

examples:
  harness mutate misc/hello
  harness mutate misc/hello --shader 'conv*.comp' --faults 500 --full
  harness mutate misc/hello --floor 80
"""

import argparse
from pathlib import Path

from harness.cli import output
from harness.cli.build_flags import add_build_flags, add_choice_flags
from harness.cli.context import workspace_of
from harness.cli.mutating import add_fault_flags, given_by, origin_of, tell_failure
from harness.cli.run_flags import add_check_flags
from harness.errors import InputError
from harness.recipe.yaml_loader import shown
from harness.report.terminal.live import open_display
from harness.report.terminal.mutation import mutation_lines
from harness.store.mutation_record import FILE


def configure(parser: argparse.ArgumentParser) -> None:
    group = add_fault_flags(parser)
    group.add_argument(
        "--shader",
        dest="shaders",
        action="append",
        default=[],
        metavar="GLOB",
        help="plant faults only in the files whose path or name fits; repeatable",
    )
    group.add_argument(
        "--floor", type=float, default=0, metavar="PERCENT", help="exit with 1 if fewer of the faults are caught"
    )
    add_choice_flags(parser.add_argument_group("testing"))
    add_check_flags(parser)
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.floor <= 100:
        raise InputError(f"--floor {args.floor:g} is no percentage", "give a number from 0 to 100")
    with open_display() as display:
        workspace = workspace_of(args, display)
        mutated = workspace.mutate(origin_of(args, workspace.tree), **given_by(args))
    if not (found := mutated.mutation):
        return tell_failure(args, mutated)
    output.tell(args, *mutation_lines(found), f"All faults are listed in {shown(Path(mutated.folder, FILE))}")
    if under := 100 * found.caught < args.floor * max(1, found.planted):
        output.tell(args, f"That is under the floor of {args.floor:g}%.")
    return output.conclude(args, mutated, int(under))
