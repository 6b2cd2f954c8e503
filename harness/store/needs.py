"""Which downloads must outlive `gc`: those that a tree or a kept run names by hash, as upstream may have dropped them.

The cache keeps only a list of the folders that use it. Their files are read when `gc` runs, so a run that is deleted,
or a lock that is changed, needs no one to tell the cache.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.store.cache import Cache
from harness.store.files import write_atomic
from harness.text import read_text

_LIST = "folders"
_IN_TREE = ("recipes/*/*/*.lock", "recipes/*/*/distinfo", "recipes/*/*/recipe.yaml")
_IN_PROJECT = ("harness*.lock", "harness.yaml", ".harness/distinfo")
# The trees that runs keep, from a tree's top or from a folder of runs.
_RUN_TREES = tuple(
    f"{logs}*/{tree}" for logs in ("logs/", ".harness/logs/", "") for tree in ("tree", "last-good/*/tree")
)
_SHA256 = re.compile(r"\b[0-9a-f]{64}\b")


class Needs(NamedTuple):
    """The hashes that one folder names."""

    folder: Path
    hashes: set[str]


def remember_folders(cache: Cache, *folders: Path) -> None:
    """Tell the cache of a tree, or of a folder of runs, that uses it. It is forgotten once it no longer exists."""
    for folder in folders:
        name = os.fsencode(folder.resolve())
        if not (note := cache.top / _LIST / hashlib.sha256(name).hexdigest()).exists():
            write_atomic(note, name)


def needs_of(cache: Cache, *, tidy: bool) -> list[Needs]:
    found = []
    for note in (cache.top / _LIST).glob("[!.]*"):
        folder = Path(os.fsdecode(note.read_bytes()))
        if folder.is_dir():
            runs = (tree for pattern in _RUN_TREES for tree in folder.glob(pattern))
            found.append(Needs(folder, {word for tree in (folder, *runs) for word in _hashes(tree)}))
        elif tidy:
            note.unlink(missing_ok=True)
    return sorted(found)


def _hashes(tree: Path) -> set[str]:
    """Any hash counts, so that a lock with a merge conflict, or of a later format, loses nothing either."""
    found: set[str] = set()
    for path in (path for pattern in (*_IN_TREE, *_IN_PROJECT) for path in tree.glob(pattern)):
        try:
            found.update(_SHA256.findall(read_text(path).lower()))
        except InputError:
            if path.is_file():  # else `nightly` has just pruned its run
                raise
    return found
