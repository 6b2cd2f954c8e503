"""The entry point: picks the command, and turns errors into messages and exit codes."""

import argparse
import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from harness import __version__
from harness.cli import output
from harness.errors import HarnessError, HostError, InputError, as_harness_error
from harness.report.terminal.streams import silence

# Each is a module in `commands/`, imported only when it is asked for. Its docstring is its help.
COMMANDS = {
    "run": "run any Vulkan program on each software driver, with no recipe",
    "build": "build and test a project, or ports, in a container",
    "test": "run the tests again, even if nothing has changed",
    "launch": "let ctest run each of its tests on a software driver",
    "probe": "show each driver's version, features and speed",
    "explain": "find the cause of a failure in a build log",
    "runs": "list earlier runs",
    "diff": "compare two runs or logs, and show only what changed",
    "bisect": "find the change that broke a build or a test",
    "history": "show since when a test has failed, how often it flakes and how long it takes",
    "flakes": "repeat a test to measure how often it fails",
    "mutate": "plant faults in the shaders, and list those that no test catches",
    "trim": "leave the tests that add nothing to --full",
    "report": "write a run's results as web pages",
    "shrink": "cut a failing test down to one dispatch, and write a bug report",
    "nightly": "build and test everything, and report what changed since last night",
    "publish": "put the packages that passed into a signed apt repository",
    "ci": "run as a CI job, and say which failures are new",
    "merge": "join the results of tests that were split over several machines",
    "init": "draft harness.yaml for your project, or start a tree of ports",
    "new": "draft a recipe from a source archive, a PyPI or Debian package, or a shader",
    "import": "turn a FreeBSD port into a recipe",
    "lint": "look for mistakes in recipes, without building",
    "makesum": "download a port's sources and record their hashes",
    "makepatch": "save your edits of a port's source as patches",
    "makeplist": "write the list of the files that a port installs",
    "check-plist": "compare the files that a port installs with that list",
    "check-package": "install a run's packages on a clean system, and see whether they work",
    "outdated": "find newer releases of the ports' software",
    "shell": "open a shell in the container of a build or a test",
    "lock": "pin the exact packages that builds and tests use",
    "reproduce": "check that building again gives the same package, bit for bit",
    "doctor": "check what works on this machine, and say how to get the rest",
    "jail": "list, update or remove the base systems that builds run on",
    "keys": "make the keys that protect a shared cache and a cluster",
    "gc": "shrink the cache",
    "completion": "print a script that gives your shell tab completion",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message, f"see `{self.prog} --help`")


def build_parser(wanted: Sequence[str]) -> Parser:
    """The parser, with the arguments of those commands whose names are in `wanted`."""
    parser = Parser(
        prog="harness",
        description="Build, package and test software that ships Vulkan shaders, with no GPU.",
        epilog="To try it on a program, use `harness run -- PROGRAM`. To set up a repository, use `harness init --here`"
        " and then `harness build`. `harness COMMAND --help` describes a command, with examples.",
    )
    parser.add_argument("--version", action="version", version=f"harness {__version__}")
    _add_common(parser)
    parser.set_defaults(tree=None, json=False)
    commands = parser.add_subparsers(dest="command_name", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if name in wanted:
            module = importlib.import_module(
                f"harness.cli.commands.{'import_' if name == 'import' else name.replace('-', '_')}"
            )
            command.description = module.__doc__
            _add_common(command)
            module.configure(command)
            command.set_defaults(handler=module.run)
    return parser


def _add_common(parser: argparse.ArgumentParser) -> None:
    tree_help = "the folder that holds harness.yaml or recipes/ (default: the current folder, or the nearest above it)"
    parser.add_argument("--tree", type=Path, metavar="DIR", default=argparse.SUPPRESS, help=tree_help)
    parser.add_argument(
        "--json", action="store_true", default=argparse.SUPPRESS, help="print the result as one JSON document"
    )


def _command_word(words: Sequence[str]) -> list[str]:
    return [w for before, w in zip(["", *words], words, strict=False) if w in COMMANDS and before != "--tree"][:1]


def _wants_json(words: list[str]) -> bool:
    """What follows `--` is a program's."""
    return "--json" in (words[: words.index("--")] if "--" in words else words)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8":  # or a script's bytes would follow the user's locale
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    words = list(sys.argv[1:] if argv is None else argv)
    gc.set_threshold(100_000)  # records are many small objects with no cycles
    atexit.register(gc.freeze)  # or Python searches all objects for cycles, several times, just before it ends
    _prepare_streams()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # nohup ignores it
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    code = 0
    try:
        code = _run(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = 130
        with suppress(KeyboardInterrupt, BrokenPipeError):
            output.print_error(HarnessError("interrupted"), as_json=_wants_json(words))
    except BrokenPipeError:
        silence(sys.stdout)
        code = code or 128 + signal.SIGPIPE
    except OSError as error:  # standard output is on a full disk
        silence(sys.stdout)
        with suppress(KeyboardInterrupt):
            output.progress(f"standard output: {error.strerror}")
        code = HostError.exit_code
    return code


def _prepare_streams() -> None:
    for number, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:  # it was closed, and the next file to be opened would take its number
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
            setattr(sys, name, open(number, "w", closefd=False))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack the letters of a log


def _run(words: list[str]) -> int:
    try:
        args = build_parser(_command_word(words)).parse_args(words)
        return int(args.handler(args))
    except BrokenPipeError:
        raise
    except (HarnessError, OSError) as error:
        failure = as_harness_error(error)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from harness.report.github import error_annotation

        output.aside(error_annotation(failure))
    output.print_error(failure, as_json=_wants_json(words))
    return failure.exit_code
