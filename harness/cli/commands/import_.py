"""Turn a FreeBSD port's folder into a recipe, with its distinfo, plist and patches.

What cannot be translated is listed, here and in comments at the recipe's end.

example:
  harness import /usr/ports/graphics/glslang
"""

import argparse
from pathlib import Path

from harness.cli import output
from harness.maintain.drafting.importing import import_port
from harness.recipe.tree import find_tree


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that holds the port's Makefile")
    parser.add_argument("named", nargs="?", metavar="ORIGIN", help="default: its first category and its name")
    parser.add_argument("--origin", metavar="ORIGIN", help="the same, as a flag")


def run(args: argparse.Namespace) -> int:
    port = import_port(find_tree(args.tree), args.folder, args.named or args.origin)
    output.tell(args, f"Wrote {port.recipe}", *(f"  not translated: {note}" for note in port.notes))
    return output.conclude(args, {"origin": port.origin, "recipe": port.recipe, "untranslated": port.notes})
