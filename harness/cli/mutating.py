"""What the commands `mutate` and `trim` share."""

import argparse
from pathlib import Path
from typing import cast

from harness.api.mutating import Mutated, MutateOptions
from harness.cli import output, values
from harness.cli.build_flags import ORIGIN_HELP, chosen_origins, options_of
from harness.errors import InputError
from harness.recipe.tree import is_project
from harness.recipe.yaml_loader import shown
from harness.report.terminal.summary import summary_lines
from harness.suites.session import Mutating


def add_fault_flags(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    usual = Mutating()
    parser.add_argument("origin", nargs="?", metavar="ORIGIN", help=ORIGIN_HELP)
    group = parser.add_argument_group("planting faults")
    for flag, name, kind, unit, text in (
        ("--faults", "faults", int, "N", "how many faults to plant, spread evenly over the shaders"),
        ("--time", "seconds", values.seconds, "SECONDS", "begin no more faults after planting for this long"),
        ("--seed", "seed", int, "N", "another number gives another sample of faults"),
    ):
        default = getattr(usual, name)
        group.add_argument(
            flag, dest=name, type=kind, default=default, metavar=unit, help=f"{text} (default: {default:g})"
        )
    group.add_argument("--afresh", action="store_true", help="run all tests again, and use no answer of an earlier run")
    return group


def origin_of(args: argparse.Namespace, tree: Path) -> str:
    if not args.origin and not is_project(tree):
        raise InputError("no port is named", f"write it as in `harness {args.command_name} misc/hello`")
    asked = argparse.Namespace(all=False, origins=[args.origin] if args.origin else [])
    return chosen_origins(asked, tree)[0]


def given_by(args: argparse.Namespace) -> MutateOptions:
    own = {name: vars(args).get(name) for name in ("faults", "seconds", "seed", "afresh", "share", "shaders")}
    return cast(
        MutateOptions, {**options_of(args), **{name: value for name, value in own.items() if value is not None}}
    )


def tell_failure(args: argparse.Namespace, mutated: Mutated) -> int:
    output.tell(args, *summary_lines(mutated.run, Path(shown(Path(mutated.folder)))))
    return output.conclude(args, mutated, mutated.run.exit_code or 1)
