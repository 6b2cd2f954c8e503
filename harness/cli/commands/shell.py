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

from msgspec.structs import replace

from harness.api.options import settings_of
from harness.cli import output
from harness.cli.build_flags import (
    add_build_flags,
    options_of,
)
from harness.cli.context import workspace_of
from harness.errors import InputError
from harness.maintain.debugging.shell import ShellRequest, open_shell
from harness.phases.table import NAMES
from harness.recipe.tree import as_origin, given_or_own, optional_tree
from harness.report.terminal.live import Plain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origin", nargs="?", type=as_origin, metavar="ORIGIN", help="a project needs none")
    parser.add_argument("--phase", choices=NAMES, metavar="PHASE", help="default: the one that failed, else patch")
    parser.add_argument("--run", metavar="RUN", help="use that run's recipe, options and packages, not the tree's")
    parser.add_argument("--driver", metavar="NAME", help="the test phase's environment, with this driver")
    parser.add_argument("--suite", metavar="NAME", help="the test phase's, with this suite's variables and folder")
    parser.add_argument("--fresh", action="store_true", help="drop the edits of earlier shells")
    parser.add_argument("-c", dest="command", metavar="COMMAND", help="run this, with its output on standard output")
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    if args.json and args.command is None:
        raise InputError("--json needs -c", "give the command whose output the document is to hold")
    workspace = workspace_of(args)
    args.origin = given_or_own(args.origin, optional_tree(args.tree))
    asked = ShellRequest(
        tree=optional_tree(args.tree),
        logs=workspace.logs,
        settings=settings_of(options_of(args), retest=False),
        checkout=args.checkout,
        options=dict(args.option),
        **{name: getattr(args, name) for name in ("origin", "locked", "run", "phase", "suite", "driver", "fresh")},
    )
    jail, command = workspace.open_jail(), ("bash", "--norc") if args.command is None else ("sh", "-c", args.command)
    with open_shell(asked, jail, Plain(), output.progress) as shell:
        job = replace(shell.job, argv=(*shell.job.argv, *command))
        if not args.json:
            return shell.engine.interact(job)
        said = bytearray()
        code = shell.engine.run(job, said.extend).code
    return output.conclude(args, {"phase": shell.phase, "exit": code, "output": said.decode(errors="replace")}, code)
