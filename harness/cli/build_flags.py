"""The flags of the commands that build, and the options that they make."""

import argparse
import os
from pathlib import Path
from typing import cast

from harness.api.options import Options
from harness.cli import values
from harness.cli.context import add_engine_flags
from harness.cli.run_flags import add_check_flags
from harness.errors import InputError
from harness.jail.configuration import COMPILERS, RELEASES, SANITIZERS
from harness.phases.plan import Settings
from harness.recipe.tree import as_origin, is_project, origins, project_origin

_DEFAULT = Settings()


def add_origins(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origins", nargs="*", metavar="ORIGIN", help="a port, as category/name")
    parser.add_argument("--all", action="store_true", help="every port of the tree")


def chosen_origins(args: argparse.Namespace, tree: Path) -> list[str]:
    if not args.all and not args.origins and is_project(tree):
        return [project_origin(tree)]
    if args.all == bool(args.origins):
        raise InputError("name some ports, or give --all, but not both", f"see `harness {args.command_name} --help`")
    return origins(tree) if args.all else list(dict.fromkeys(map(as_origin, args.origins)))


def add_option_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--option", action="append", type=values.option, default=[], metavar="NAME=VALUE", help="set one ON or OFF"
    )


def add_matrix_flags(parser: argparse._ActionsContainer) -> None:
    for flag, text in (
        ("base", f"{', '.join(RELEASES)}, or an apt-based image with its tag (default: {RELEASES[0]})"),
        ("flavor", f"{', '.join((*COMPILERS, *SANITIZERS))}, or several as in clang+asan (default: {COMPILERS[0]})"),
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
    group.add_argument("--checkout", metavar="DIR", help="take the port's first source from this git checkout")
    cores = len(os.sched_getaffinity(0))
    group.add_argument("-j", "--jobs", type=values.positive, default=cores, help="cores for all ports together")
    group.add_argument("--locked", action="store_true", help="use the Debian packages of each port's lock, or fail")
    group.add_argument("--no-lock", action="store_true", help="use today's packages, though the project has a lock")
    group.add_argument("--no-ccache", action="store_true", help="compile everything anew")
    group.add_argument("--log-style", choices=("dsynth", "poudriere"), default="dsynth", help="the log's layout")
    group.add_argument("--logs", type=Path, metavar="DIR", help="where runs are kept (default: logs/ in the tree)")
    group = parser.add_argument_group("limits of each phase")
    for flag, kind, default, unit, text in (
        ("--timeout", values.seconds, _DEFAULT.timeout, "SECONDS", "wall-clock time (default: %(default)g)"),
        ("--silence", values.seconds, _DEFAULT.silence, "SECONDS", "time without output (default: %(default)g)"),
        ("--max-output", values.size, _DEFAULT.max_output, "SIZE", "output (default: 256M)"),
        ("--memory", values.size, None, "SIZE", "memory of each job (default: three quarters of the machine's)"),
        ("--processes", values.positive, None, "N", "processes and threads of each job (default: 4096, or 256 a core)"),
    ):
        group.add_argument(flag, type=kind, default=default, metavar=unit, help=text)


def add_choice_flags(group: argparse._ActionsContainer) -> None:
    for flag, name, unit, text in (
        ("--driver", "drivers", "NAME", "lavapipe, lavapipe-next or swiftshader (default: the recipe's)"),
        ("--driver-file", "driver_files", "MANIFEST", "any other driver, by its manifest"),
        ("-k", "keywords", "PATTERN", "only tests with this name, this text in suite/name, or this glob"),
    ):
        group.add_argument(flag, dest=name, action="append", default=[], metavar=unit, help=text + "; repeatable")
    group.add_argument("--full", action="store_true", help="also the tests that the default tier leaves out")


def add_test_flags(parser: argparse.ArgumentParser) -> None:
    add_choice_flags(group := parser.add_argument_group("testing"))
    group.add_argument("--shard", type=values.shard, metavar="I/N", help="the I-th of N even parts of the tests")
    group.add_argument("--validate", action="store_true", help="also validate the suites that have no_validation")
    group.add_argument("--update-baseline", action="store_true", help="expect these results and pictures from now on")
    group = add_check_flags(parser)
    group.add_argument("--costs", action="store_true", help="record what each module needs on an AMD GPU")


def options_of(args: argparse.Namespace) -> Options:
    """A flag that the command does not have takes its default."""
    flags = vars(args)
    given = {name: value for name, value in flags.items() if name in Options.__annotations__ and value is not None}
    given |= {"options": dict(args.option), "ccache": not args.no_ccache, "cache": not flags.get("no_cache")}
    if flags.get("no_test") and given.get("until", "test") in ("test-depends", "test"):
        given["until"] = "package"
    return cast(Options, given)
