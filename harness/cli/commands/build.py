"""Build and test the project, or the ports that you name, in a container.

Each is fetched, compiled, packaged, and tested on each driver. The ports that it needs are built first. Builds and
passing tests whose inputs have not changed come from the cache. It exits with 1 if a build or a test fails.

examples:
  harness build
  harness build misc/hello
  harness build misc/hello --full --driver lavapipe-next
  harness build misc/hello --option DOCS=OFF --no-test
  harness build --affected
  harness build --watch
  harness build --all -n
  harness build --changed-since origin/main
"""

import argparse
from typing import TYPE_CHECKING

from harness.cli import output
from harness.cli.build_flags import (
    add_build_flags,
    add_cluster_flag,
    add_origins,
    add_test_flags,
    chosen_origins,
    options_of,
)
from harness.cli.context import workspace_of
from harness.cli.watching import add_watch_flag, once_or_on_each_save
from harness.errors import HarnessError
from harness.phases.table import NAMES
from harness.recipe.tree import find_tree

if TYPE_CHECKING:
    from harness.runs.forecast import Forecast


def configure(parser: argparse.ArgumentParser) -> None:
    add_origins(parser)
    add_watch_flag(parser)
    parser.add_argument(
        "--changed-since",
        metavar="REF",
        help="take the ports that changed since this git ref, and those that need them",
    )
    parser.add_argument(
        "-n",
        "--dry-run",
        action="store_true",
        help="only say what would be built and why; exit with 1 if a Debian package does not exist",
    )
    parser.add_argument("--until", choices=NAMES, metavar="PHASE", help="stop after this phase: %(choices)s")
    parser.add_argument("--no-test", action="store_true", help="build the package, but run no tests")
    parser.add_argument("--force", action="store_true", help="build and test the named ports even if nothing changed")
    parser.add_argument(
        "--no-cache",
        action="store_true",
        help="neither reuse nor store builds, compiled shaders, object files and test results",
    )
    parser.add_argument(
        "--clock-days",
        type=int,
        metavar="N",
        help="with --no-cache: set the build's clock N days ahead, to see whether the date matters",
    )
    add_cluster_flag(parser)
    add_build_flags(parser)
    add_test_flags(parser, affected=True)


def run(args: argparse.Namespace) -> int:
    def ports() -> list[str] | None:
        return None if args.changed_since and not args.origins else chosen_origins(args, find_tree(args.tree))

    since, options = args.changed_since, options_of(args)
    if args.watch or not args.dry_run:
        return once_or_on_each_save(args, lambda workspace: workspace.build(ports(), changed_since=since, **options))
    forecasts = workspace_of(args).plan(ports(), changed_since=since, **options)
    if args.json:
        output.print_json({"dry_run": True, "ports": forecasts})
    elif forecasts:
        output.say("\n".join(map(_foretold, forecasts)))
    return int(any(port.failure for port in forecasts))


def _foretold(port: "Forecast") -> str:
    if failure := port.failure:
        error = HarnessError(failure.message.replace("\n", "\n    "), failure.hint)
        return f"{port.name} {port.version}: would fail in {failure.phase}: {error}"
    return f"{port.name} {port.version}: {'would be built' if port.action == 'build' else 'cached'} ({port.reason})"
