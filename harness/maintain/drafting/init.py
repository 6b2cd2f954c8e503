"""Starts a tree, empty or with the ports that come with the harness."""

import os
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.recipe.tree import origins
from harness.store.files import copy_tree, remove_tree

_FOLDERS = ("recipes", "patches", "logs")


class Started(NamedTuple):
    tree: Path
    folders: tuple[str, ...]  # those that it lacked
    ports: tuple[str, ...]


def _shipped() -> Path:
    package = Path(__file__).parents[2]
    return package / "shipped" if (package / "shipped").is_dir() else package.parent  # a wheel, or a checkout


def start_tree(tree: Path, *, with_ports: bool = False) -> Started:
    ports = origins(_shipped()) if with_ports else []
    parts = [f"{kind}/{origin}" for origin in ports for kind in ("recipes", "patches")]
    for folder in (tree, *(tree / name for name in _FOLDERS)):
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder}: is not a folder, and nothing was changed", "choose another folder")
    for part in parts:
        if os.path.lexists(tree / part):
            raise InputError(f"{tree / part}: exists already, and nothing was changed", "choose another folder")
    lacking = tuple(name for name in _FOLDERS if not (tree / name).is_dir())
    for name in lacking:
        (tree / name).mkdir(parents=True)
    if "logs" in lacking:  # one that was there is the user's, and git must go on seeing what it holds
        (tree / "logs/.gitignore").write_text("*\n!.gitignore\n")
    for part in (part for part in parts if (_shipped() / part).is_dir()):
        copy_tree(_shipped() / part, tree / part)
        for compiled in list((tree / part).rglob("__pycache__")):  # pip makes these
            remove_tree(compiled)
    return Started(tree.resolve(), lacking, tuple(ports))
