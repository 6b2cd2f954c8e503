"""The flags of the commands that run a program of the host."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from harness.cli import values
from harness.errors import InputError
from harness.recipe.schema import CheckName

if TYPE_CHECKING:
    from harness.api.running import RunOptions


def add_run_flags(parser: argparse.ArgumentParser, default_drivers: str) -> None:
    group = parser.add_argument_group("testing")
    for flag, name, unit, text in (
        ("--driver", "drivers", "NAME", f"lavapipe, swiftshader or host (default: {default_drivers})"),
        ("--driver-file", "driver_files", "MANIFEST", "any other driver, by its manifest"),
        ("--cpu", "cpu", "GLOB", "tests that are meant to stay on the CPU; repeatable"),
    ):
        group.add_argument(flag, dest=name, action="append", default=[], metavar=unit, help=text)
    group.add_argument(
        "--reach", choices=("shader", "queue", "device"), help="what a test must reach (default: shader)"
    )
    group.add_argument("--device-type", choices=("discrete", "integrated"), help="what the program is told")
    group.add_argument("--no-validation", dest="validation", action="store_false", help="without Khronos's layer")
    group.add_argument("--timeout", type=values.seconds, metavar="SECONDS", help="for each start (default: none)")
    group.add_argument("--offline", action="store_true", help="use the cache alone, and fail if it lacks something")
    group.add_argument("--logs", type=Path, metavar="DIR", help="where runs are kept (default: .harness/logs)")
    add_check_flags(parser)
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="the program and its arguments")


def add_check_flags(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("looking for the faults that only a GPU would show")
    group.add_argument(
        "--check",
        dest="checks",
        action="append",
        default=[],
        choices=get_args(CheckName),
        metavar="NAME",
        help="one of %(choices)s; repeatable",
    )
    group.add_argument("--profile", metavar="NAME_OR_FILE", help="the device that the tests see")
    group.add_argument("--line-coverage", action="store_true", help="record which lines of the shaders ran")
    return group


def command_of(args: argparse.Namespace) -> list[str]:
    words: list[str] = args.words[1:] if args.words[:1] == ["--"] else args.words
    if not words:
        raise InputError("no command is given", f"as in `harness {args.command_name} -- ./program`")
    return words


def run_options(args: argparse.Namespace) -> "RunOptions":
    from harness.api.running import RunOptions

    given = {
        name: value for name, value in vars(args).items() if name in RunOptions.__annotations__ and value is not None
    }
    return cast(RunOptions, given)
