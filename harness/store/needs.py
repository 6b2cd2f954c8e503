"""Which downloads must outlive `gc`: those that a tree or a kept run names by hash, as upstream may have dropped them.

The cache keeps only a list of the folders that use it. Their files are read when `gc` runs, so a run that is deleted,
or a lock that is changed, needs no one to tell the cache.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.store.cache import Cache
from harness.store.files import write_atomic
from harness.text import decode, read_text

_LIST = "folders"
_IN_TREE = ("recipes/*/*/*.lock", "recipes/*/*/distinfo", "recipes/*/*/recipe.yaml")
_IN_PROJECT = ("harness*.lock", "harness.yaml", ".harness/distinfo")
_RUNS = ("logs/*", ".harness/logs/*", "*")  # from a tree's top or from a folder of runs
_RUN_TREES = tuple(f"{run}/{tree}" for run in _RUNS for tree in ("tree", "last-good/*/tree"))
# A bill of materials also names the wraps that lie inside a download.
_WRAPS = (
    *(f"{top}subprojects/*.wrap" for top in ("", "subprojects/*/", "recipes/*/*/*/")),
    *(f"{run}/packages/*/*.cdx.json" for run in _RUNS),
)
_MOST_BYTES = 16 << 20
_HASH = re.compile(r"\b(?:[0-9a-f]{64}|[0-9a-f]{40})\b")


class Needs(NamedTuple):
    """The hashes of files and commits that one folder names."""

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
            found.append(Needs(folder, _of_wraps(folder).union(*map(_hashes, (folder, *runs)))))
        elif tidy:
            note.unlink(missing_ok=True)
    return sorted(found)


def _of_wraps(folder: Path) -> set[str]:
    """A wrap is upstream's file, so one that cannot be read does not stop `gc`."""
    found: set[str] = set()
    for path in filter(os.path.isfile, (path for pattern in _WRAPS for path in folder.glob(pattern))):
        with suppress(OSError), path.open("rb") as file:
            found.update(_HASH.findall(decode(file.read(_MOST_BYTES), "replace").lower()))
    return found


def _hashes(tree: Path) -> set[str]:
    """Any hash counts, so that a lock with a merge conflict, or of a later format, loses nothing either."""
    found: set[str] = set()
    for path in (path for pattern in (*_IN_TREE, *_IN_PROJECT) for path in tree.glob(pattern)):
        try:
            found.update(_HASH.findall(read_text(path).lower()))
        except InputError:
            if path.is_file():  # else `nightly` has just pruned its run
                raise
    return found
