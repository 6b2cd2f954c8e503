"""Start a tree: recipes/, patches/ and logs/, empty or with the ports that come with the harness.

examples:
  harness init my-ports
  harness init --ports
"""

import argparse
from pathlib import Path

import harness
from harness.cli import output
from harness.errors import InputError
from harness.recipe.tree import origins
from harness.store.files import copy_tree, remove_tree


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: the current folder")
    parser.add_argument("--ports", "--with-ports", action="store_true", help="copy the shipped ports into it")


def _shipped() -> Path:
    package = Path(harness.__file__).parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parent  # a wheel, or a checkout


def run(args: argparse.Namespace) -> int:
    tree: Path = args.folder or args.tree or Path()
    ports = origins(_shipped()) if args.ports else []
    parts = [f"{kind}/{origin}" for origin in ports for kind in ("recipes", "patches")]
    if tree.is_file():
        raise InputError(f"{tree}: is a file")
    for part in (part for part in parts if (tree / part).exists()):
        raise InputError(f"{tree / part}: exists already, and nothing was changed", "choose another folder")
    for name in ("recipes", "patches", "logs"):
        (tree / name).mkdir(parents=True, exist_ok=True)
    for part in (part for part in parts if (_shipped() / part).is_dir()):
        copy_tree(_shipped() / part, tree / part)
        for compiled in list((tree / part).rglob("__pycache__")):  # pip makes these
            remove_tree(compiled)
    if not (tree / "logs/.gitignore").exists():
        (tree / "logs/.gitignore").write_text("*\n!.gitignore\n")
    step = f"harness build {ports[0]}" if ports else "harness new URL"
    output.tell(args, f"{tree.resolve()} is a tree with {len(ports)} new ports. Next, in it: {step}")
    return output.conclude(args, {"tree": tree.resolve(), "ports": ports})
