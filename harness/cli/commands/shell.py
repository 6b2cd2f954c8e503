"""Open a shell in a port's source folder, as a phase left it and with that phase's root, mounts and variables.

The phase is by default the one that failed last. Edits stay for the next shell, and reach a package only through
`harness makepatch`. The exit status is the shell's.

examples:
  harness shell graphics/glslang
  harness shell graphics/glslang --phase configure -c 'grep ENABLE "$BUILDDIR/CMakeCache.txt"'
  harness shell math/kernels --driver swiftshader
  harness shell graphics/glslang --run downloaded-run/
"""

import argparse

from msgspec.structs import replace

from harness.cli import output
from harness.cli.build_flags import add_build_flags, request_of
from harness.cli.context import open_jail
from harness.engines.protocol import Job
from harness.errors import InputError
from harness.jail.drivers import choose_drivers
from harness.maintain.shell import open_shell
from harness.maintain.states import reach
from harness.phases import stored
from harness.phases.run_folder import TREE
from harness.phases.table import NAMES, POSITION
from harness.recipe.tree import as_origin, find_tree, load_port, optional_tree
from harness.report.live import Plain
from harness.report.runs import Run
from harness.store.cache import Cache
from harness.store.runs import find_run
from harness.text import suggest


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origin", type=as_origin, metavar="ORIGIN")
    parser.add_argument("--phase", choices=NAMES, metavar="PHASE", help="default: the one that failed, else patch")
    parser.add_argument("--run", metavar="RUN", help="use that run's recipe, options and packages, not the tree's")
    parser.add_argument("--driver", metavar="NAME", help="the test phase's environment, with this driver")
    parser.add_argument("--fresh", action="store_true", help="drop the edits of earlier shells")
    parser.add_argument("-c", dest="command", metavar="COMMAND", help="run this, with its output on standard output")
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    choose_drivers([args.driver] if args.driver else [])
    if args.driver and args.phase not in (None, "test"):
        raise InputError(f"the phase {args.phase} has no driver", "--driver opens the test phase")
    if args.json and args.command is None:
        raise InputError("--json needs -c")
    failed: str | None
    if args.run:
        own = optional_tree(args.tree)
        earlier = Run.read(find_run(args.run, own and own / "logs"))
        if (record := earlier.port(args.origin)) is None:
            raise InputError(
                f'the run has no port "{args.origin}"', suggest(args.origin, (p.origin for p in earlier.record.ports))
            )
        tree, options, failed = (
            find_tree(earlier.folder / TREE),
            record.options,
            record.failure.phase if record.failure else None,
        )
        args.locked = True
    else:
        tree, last = find_tree(args.tree), stored.last_build(Cache.default(), args.origin)
        options, failed = (last.options, last.failed) if last and last.failed else ({}, None)
    known = load_port(tree, args.origin).options
    args.option = [*((name, value) for name, value in options.items() if name in known), *args.option]
    if failed and POSITION[failed] < POSITION["extract"]:
        failed = None
    phase = args.phase or ("test" if args.driver else failed or "patch")
    with open_jail(args) as jail:
        display = Plain()
        state = reach(
            request_of(args, tree, [args.origin]), jail, display, phase, or_earlier=not (args.phase or args.driver)
        )
        output.progress(f"{args.origin}: as the phase {state.phase} left it{' on failing' if state.failed else ''}")

        def enter(job: Job) -> int:
            job = replace(job, argv=("bash", "--norc") if args.command is None else ("sh", "-c", args.command))
            if not args.json:
                return jail.engine.interact(job)
            said = bytearray()
            code = jail.engine.run(job, said.extend).code
            output.print_json({"phase": state.phase, "exit": code, "output": said.decode(errors="replace")})
            return code

        return open_shell(
            state, jail, display, driver=args.driver, fresh=args.fresh, notify=output.progress, enter=enter
        )
