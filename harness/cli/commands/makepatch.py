"""Save the edits made in `harness shell` as patches: one for each file, in patches/<origin>/.

A patch that exists keeps the text above its header.

example:
  harness shell graphics/glslang -c 'sed -i s/foo/bar/ CMakeLists.txt'
  harness makepatch graphics/glslang
"""

import argparse
import posixpath

from harness.cli import output
from harness.cli.build_flags import add_build_flags, request_of
from harness.cli.context import open_jail
from harness.errors import InputError
from harness.maintain.debugging.edited_tree import edited_trees
from harness.maintain.debugging.makepatch import Change, make_patches
from harness.maintain.debugging.states import reach
from harness.recipe.tree import as_origin, find_tree, load_port
from harness.report.terminal.live import Plain
from harness.text import suggest


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origin", type=as_origin, metavar="ORIGIN")
    parser.add_argument(
        "files", nargs="*", type=posixpath.normpath, metavar="FILE", help="only these, as paths below the source folder"
    )
    add_build_flags(parser)


def run(args: argparse.Namespace) -> int:
    tree = find_tree(args.tree)
    port = load_port(tree, args.origin)
    changes: list[Change] = []
    with open_jail(args) as jail:
        found = edited_trees(jail.cache, port)
        if not found:
            raise InputError(f"{port.origin}: no shell has been opened", f"edit in `harness shell {port.origin}` first")
        edits = {workspace: set(workspace.edits()) for workspace in reversed(found)}
        for name in set(args.files).difference(*edits.values()):
            raise InputError(f"{name}: was not edited in the shell", suggest(name, set[str]().union(*edits.values())))
        for workspace in (workspace for workspace, names in edits.items() if names):
            args.option = [(name, value) for name, value in workspace.facts.options.items() if name in port.options]
            pristine = reach(request_of(args, tree, [port.origin]), jail, Plain(), "extract")
            changes += make_patches(port, workspace, pristine.work / "src", args.files)
    for change in changes:
        what = f"patches/{port.origin}/{change.patch}" if change.patch else f"{change.file}: {change.reason}"
        output.tell(args, f"{change.action}: {what}")
    if not changes:
        output.tell(args, f"{port.origin}: no file has been edited since the last makepatch")
    return output.conclude(args, {"origin": port.origin, "changes": changes})
