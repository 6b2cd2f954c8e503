"""The flags of the commands that build, and the options that they make."""

import argparse
import os
from pathlib import Path
from typing import cast

from harness.api.options import NEED_ALL_TESTS, Options
from harness.cli import values
from harness.cli.context import add_engine_flags, add_logs_flag
from harness.cli.run_flags import DRIVER_FILE_HELP, add_check_flags
from harness.errors import InputError
from harness.jail.configuration import COMPILERS, RELEASES, SANITIZERS
from harness.phases.plan import Settings
from harness.recipe.tree import as_origin, is_project, origins, project_origin

_DEFAULT = Settings()
ORIGIN_HELP = "a port, as category/name; leave it out in a project"


def add_origins(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origins", nargs="*", metavar="ORIGIN", help=ORIGIN_HELP)
    parser.add_argument("--all", action="store_true", help="take every port of the tree")


def chosen_origins(args: argparse.Namespace, tree: Path) -> list[str]:
    if not args.all and not args.origins and is_project(tree):
        return [project_origin(tree)]
    if args.all == bool(args.origins):
        problem = "both ports and --all are given" if args.all else "no port is named"
        raise InputError(problem, f"either name ports, as in `harness {args.command_name} misc/hello`, or give --all")
    return origins(tree) if args.all else list(dict.fromkeys(map(as_origin, args.origins)))


def add_option_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--option",
        action="append",
        type=values.option,
        default=[],
        metavar="NAME=VALUE",
        help="turn one of the recipe's options ON or OFF; repeatable",
    )


def add_matrix_flags(parser: argparse._ActionsContainer) -> None:
    for flag, text in (
        ("base", f"the system to build on: {', '.join(RELEASES)}, or an apt-based image:tag (default: {RELEASES[0]})"),
        (
            "flavor",
            f"the compiler or sanitizer to build with: {', '.join((*COMPILERS, *SANITIZERS))},"
            f" or a combination such as clang+asan (default: {COMPILERS[0]})",
        ),
    ):
        parser.add_argument(
            f"--{flag}", dest=f"{flag}s", action="append", default=[], metavar="NAME", help=f"{text}; repeatable"
        )


def add_cluster_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="build and test on this Dask cluster; needs --shared-cache"
    )


def add_build_flags(parser: argparse.ArgumentParser) -> None:
    add_engine_flags(parser)
    group = parser.add_argument_group("building")
    add_option_flag(group)
    add_matrix_flags(group)
    group.add_argument("--checkout", metavar="DIR", help="build this git checkout in place of the port's first source")
    cores = len(os.sched_getaffinity(0))
    group.add_argument(
        "-j",
        "--jobs",
        type=values.positive,
        default=cores,
        metavar="N",
        help="how many cores to use, for all ports together (default: all)",
    )
    group.add_argument(
        "--locked",
        action="store_true",
        help="use only the packages that `harness lock` pinned, and fail if one is not pinned",
    )
    group.add_argument("--no-lock", action="store_true", help="ignore the project's lock, and use today's packages")
    group.add_argument("--no-ccache", action="store_true", help="compile every file, without the compiler cache")
    group.add_argument(
        "--log-style",
        choices=("dsynth", "poudriere"),
        default="dsynth",
        help="write the build log in the layout of this BSD package builder (default: %(default)s)",
    )
    add_logs_flag(group)
    group = parser.add_argument_group("limits of each phase")
    for flag, kind, default, unit, text in (
        (
            "--timeout",
            values.seconds,
            _DEFAULT.timeout,
            "SECONDS",
            "fail a phase that takes longer than this (default: %(default)g)",
        ),
        (
            "--silence",
            values.seconds,
            _DEFAULT.silence,
            "SECONDS",
            "fail a phase that prints nothing for this long (default: %(default)g)",
        ),
        (
            "--max-output",
            values.size,
            _DEFAULT.max_output,
            "SIZE",
            "fail a phase that prints more than this (default: 256M)",
        ),
        (
            "--memory",
            values.size,
            None,
            "SIZE",
            "the memory that each container may use (default: three quarters of the machine's)",
        ),
        (
            "--processes",
            values.positive,
            None,
            "N",
            "the processes and threads that each container may have (default: 4096, or 256 a core)",
        ),
    ):
        group.add_argument(flag, type=kind, default=default, metavar=unit, help=text)


def add_choice_flags(group: argparse._ActionsContainer) -> None:
    for flag, name, unit, text in (
        (
            "--driver",
            "drivers",
            "NAME",
            "test on this driver: lavapipe, lavapipe-next or swiftshader (default: those of the recipe)",
        ),
        ("--driver-file", "driver_files", "MANIFEST", DRIVER_FILE_HELP),
        ("-k", "keywords", "PATTERN", "run only the tests whose suite/name holds this text or fits this glob"),
    ):
        group.add_argument(flag, dest=name, action="append", default=[], metavar=unit, help=text + "; repeatable")
    group.add_argument("--full", action="store_true", help="also run the slow tests that a suite lists under `full`")


def add_test_flags(parser: argparse.ArgumentParser, *, affected: bool = False) -> None:
    add_choice_flags(group := parser.add_argument_group("testing"))
    if affected:
        group.add_argument(
            "--affected",
            action=argparse.BooleanOptionalAction,
            help="run only the tests that the changes since the last full run can reach; --watch turns this on",
        )
    group.add_argument(
        "--shard",
        type=values.shard,
        metavar="I/N",
        help="split the tests into N parts and run part I; `harness merge` joins the results",
    )
    group.add_argument(
        "--validate",
        action="store_true",
        help="use the validation layer even in suites that turn it off with `no_validation`",
    )
    group.add_argument(
        "--update-baseline", action="store_true", help="record this run's failures and pictures as the expected ones"
    )
    group = add_check_flags(parser)
    group.add_argument(
        "--costs",
        action="store_true",
        help="record how many registers each shader would need on an AMD GPU, and whether it spills",
    )


def options_of(args: argparse.Namespace) -> Options:
    """A flag that the command does not have takes its default."""
    flags = vars(args)
    given = {name: value for name, value in flags.items() if name in Options.__annotations__ and value is not None}
    given |= {"options": dict(args.option), "ccache": not args.no_ccache, "cache": not flags.get("no_cache")}
    if flags.get("no_test") and given.get("until", "test") in ("test-depends", "test"):
        given["until"] = "package"
    if flags.get("watch") and given.get("until", "test") == "test" and not any(map(given.get, NEED_ALL_TESTS)):
        given.setdefault("affected", True)
    return cast(Options, given)
