"""Start a tree: recipes/, patches/ and logs/, empty or with the ports that come with the harness.

examples:
  harness init my-ports
  harness init --ports
"""

import argparse
from pathlib import Path

from harness.cli import output
from harness.maintain.drafting.init import start_tree


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: the current folder")
    parser.add_argument("--ports", action="store_true", help="copy the shipped ports into it")


def run(args: argparse.Namespace) -> int:
    tree, folders, ports = start_tree(args.folder or args.tree or Path(), with_ports=args.ports)
    made = [f"{name}/" for name in folders] + [f"{len(ports)} ports"] * bool(ports)
    output.tell(args, f"Created {', '.join(made)} in {tree}." if made else f"{tree} is a tree already.")
    output.tell(args, f"Next, in it: harness {f'build {ports[0]}' if ports else 'new URL'}")
    return output.conclude(args, {"tree": tree, "ports": ports})
