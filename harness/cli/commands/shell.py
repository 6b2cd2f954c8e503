"""Open a shell in a port's source folder, as a phase left it and with that phase's root, mounts and variables.

The phase is by default the one that failed last; after a failed test, its suite and driver are chosen too. Edits stay
for the next shell, and reach a package only through `harness makepatch`. The exit status is the shell's.

examples:
  harness shell graphics/glslang
  harness shell graphics/glslang --phase configure -c 'grep ENABLE "$BUILDDIR/CMakeCache.txt"'
  harness shell math/kernels --driver swiftshader
  harness shell graphics/glslang --run downloaded-run/
"""

import argparse
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from harness.cli import output
from harness.cli.build_flags import add_build_flags, request_of
from harness.cli.context import open_jail
from harness.engines.protocol import Job
from harness.errors import InputError
from harness.jail.drivers import choose_drivers
from harness.jail.jail import Jail
from harness.maintain.debugging.shell import Seat, failed_seat, open_shell
from harness.maintain.debugging.states import reach
from harness.maintain.reproducing.rebuild import copy_run_tree
from harness.phases.table import NAMES, POSITION
from harness.recipe.port import Port
from harness.recipe.tree import as_origin, find_tree, load_port, optional_tree
from harness.report.terminal.live import Plain
from harness.runs.build import stored
from harness.runs.catalog import find_run, list_runs
from harness.runs.folder import TREE
from harness.runs.run import Run
from harness.store.records import PortRecord
from harness.text import suggest

_RUNS_SEARCHED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origin", type=as_origin, metavar="ORIGIN")
    parser.add_argument("--phase", choices=NAMES, metavar="PHASE", help="default: the one that failed, else patch")
    parser.add_argument("--run", metavar="RUN", help="use that run's recipe, options and packages, not the tree's")
    parser.add_argument("--driver", metavar="NAME", help="the test phase's environment, with this driver")
    parser.add_argument("--suite", metavar="NAME", help="the test phase's, with this suite's variables and folder")
    parser.add_argument("--fresh", action="store_true", help="drop the edits of earlier shells")
    parser.add_argument("-c", dest="command", metavar="COMMAND", help="run this, with its output on standard output")
    add_build_flags(parser)


def _latest(tree: Path, args: argparse.Namespace) -> PortRecord | None:
    """The port in the last run that has it."""
    for folder in reversed(list_runs(args.logs or tree / "logs")[-_RUNS_SEARCHED:]):
        with suppress(InputError):
            if record := Run.read(folder).port(args.origin):
                return record
    return None


def _from_run(args: argparse.Namespace, own: Path | None) -> tuple[Run, PortRecord]:
    earlier = Run.read(find_run(args.run, args.logs or (own and own / "logs")))
    if (record := earlier.port(args.origin)) is None:
        hint = suggest(args.origin, (port.origin for port in earlier.record.ports))
        raise InputError(f'the run has no port "{args.origin}"', hint)
    args.locked = bool(record.key)  # a port that never got as far as its packages has no lock
    return earlier, record


def _seat(args: argparse.Namespace, port: Port, failed: Seat) -> Seat:
    suites = {suite.name: suite for suite in port.recipe.tests}
    if args.suite and args.suite not in suites:
        raise InputError(f'{port.origin} has no suite "{args.suite}"', suggest(args.suite, suites))
    name = args.suite or (failed.suite if failed.suite in suites else None)
    if name is None or not suites[name].needs_vulkan:
        return Seat(name, args.driver)
    usual = (driver for driver in (failed.driver, *port.recipe.drivers) if driver not in suites[name].drivers)
    return Seat(name, args.driver or next(filter(None, usual), None))


def run(args: argparse.Namespace) -> int:
    choose_drivers([args.driver] if args.driver else [])
    if (args.driver or args.suite) and args.phase not in (None, "test"):
        raise InputError(f"the phase {args.phase} has no driver or suite", "--driver and --suite open the test phase")
    if args.json and args.command is None:
        raise InputError("--json needs -c", "give the command whose output the document is to hold")
    with open_jail(args) as jail, jail.cache.scratch() as scratch:
        return _open(args, jail, scratch)


def _open(args: argparse.Namespace, jail: Jail, scratch: Path) -> int:
    home, record, testing = optional_tree(args.tree), None, bool(args.driver or args.suite)
    if args.run:
        earlier, record = _from_run(args, home)
        tree = copy_run_tree(earlier, scratch / TREE)
        home = home if home and (home / "recipes" / args.origin).is_dir() else earlier.folder / TREE
        options, failed = record.options, record.failure.phase if record.failure else None
    else:
        tree, last = find_tree(args.tree), stored.last_build(jail.cache, args.origin)
        options, failed = (last.options, last.failed) if last and last.failed else ({}, None)
        record = _latest(tree, args) if failed == "test" else None
    port = load_port(tree, args.origin)
    owner = replace(port, tree=home or tree)
    args.option = [*((name, value) for name, value in options.items() if name in port.options), *args.option]
    if failed and POSITION[failed] < POSITION["extract"]:
        failed = None
    phase, seat = args.phase or ("test" if testing else failed or "patch"), _seat(args, port, failed_seat(record))
    display = Plain()
    state = reach(request_of(args, tree, [args.origin]), jail, display, phase, or_earlier=not (args.phase or testing))
    output.progress(f"{args.origin}: as the phase {state.phase} left it{' on failing' if state.failed else ''}")
    if state.phase == "test" and seat.suite:
        output.progress(f"With the variables of the suite {seat.suite}, and {seat.driver or 'no driver'}")

    def enter(job: Job) -> int:
        command = ("bash", "--norc") if args.command is None else ("sh", "-c", args.command)
        job = replace(job, argv=(*job.argv, *command))
        if not args.json:
            return jail.engine.interact(job)
        said = bytearray()
        code = jail.engine.run(job, said.extend).code
        output.print_json({"phase": state.phase, "exit": code, "output": said.decode(errors="replace")})
        return code

    return open_shell(
        state, jail, display, owner=owner, seat=seat, fresh=args.fresh, notify=output.progress, enter=enter
    )
