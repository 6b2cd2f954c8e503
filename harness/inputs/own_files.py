"""Which files of a port's folder are inputs. Nothing else in it is read, hashed or copied."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import Port
from harness.sources.kinds.path import local_path
from harness.store.files import file_digest, inside, walk
from harness.store.inputs import Input

# `path: .` names the recipe's own folder. These are not a part of that source,
_NOT_SOURCE = ("recipe.yaml", "recipe.lock", "distinfo", "pkg-plist", "baselines")
# and neither is what holds secrets by custom, or an editor's copy of a recipe that may hold them.
_PRIVATE = re.compile(r"\.env(\..*|rc)?|\.git|\.netrc|[.#]*recipe\.yaml.+")
_LEFT_OVER = re.compile(r"[.#].*|.*(~|\.orig|\.rej|\.bak)")
_EXECUTABLE = " executable"


class Entry(NamedTuple):
    name: str  # below the recipe's folder
    path: Path


def build_entries(port: Port) -> Iterator[Entry]:
    """`files/` and the local sources, with all that lies in them."""
    tops = {os.path.normpath(str(s.path)): local_path(port, s) for s in port.recipe.source if s.path}
    if (port.folder / "files").is_dir():
        tops["files"] = port.folder.joinpath("files").resolve()
    # It may be a link to a file that lies among the sources.
    recipe = None if port.snapshot_of else os.path.realpath(port.recipe_file)
    for top, path in sorted(tops.items()):
        yield Entry(top, path)
        for name, entry in walk(path) if path.is_dir() else ():
            if entry.path != recipe and (top != "." or _is_source(port, name.partition("/")[0])):
                yield Entry(os.path.normpath(f"{top}/{name}"), Path(entry.path))


def _is_source(port: Port, name: str) -> bool:
    """All that a snapshot holds was taken for an input once, and so stays one."""
    return name not in _NOT_SOURCE and (port.snapshot_of is not None or not _PRIVATE.fullmatch(name))


def test_entries(port: Port) -> Iterator[Entry]:
    """`tests/` and `baselines/`. A link to a file or folder elsewhere in the port's folder stands for it."""
    for top in ("tests", "baselines"):
        if (folder := inside(port.folder, top)) and folder.is_dir():
            entries = _through_links(port, top, (folder,))
            yield from (e for e in entries if top == "tests" or not _LEFT_OVER.fullmatch(e.name.partition("/")[2]))


def _through_links(port: Port, top: str, entered: tuple[Path, ...]) -> Iterator[Entry]:
    folder = entered[-1]
    for name, entry in walk(folder):
        path, name = Path(entry.path), f"{top}/{name}"
        target = inside(port.folder, name) if entry.is_symlink() else None
        if not target or (top == "tests" and target.is_relative_to(folder) and not os.path.isabs(os.readlink(path))):
            yield Entry(name, path)
        elif target.is_dir() and not any(above.is_relative_to(target) for above in entered):
            yield from _through_links(port, name, (*entered, target))
        else:
            yield Entry(name, target if target.is_file() else path)


def file_inputs(port: Port) -> list[Input]:
    """Folders do not count, since git does not keep empty ones."""
    digests = {}
    for name, path in build_entries(port):
        shown = os.fsencode(name).decode(errors="backslashreplace")
        if path.is_symlink():
            digests[shown] = "link " + hashlib.sha256(os.fsencode(os.readlink(path))).hexdigest()
        elif path.is_file():
            digests[shown] = file_digest(path) + (_EXECUTABLE if path.stat().st_mode & 0o100 else "")
    return [Input("file", name, digest) for name, digest in digests.items()]


def is_executable(file: Input) -> bool:
    return file.digest.endswith(_EXECUTABLE)


def patch_inputs(port: Port) -> list[Input]:
    return [Input("patch", path.name, hashlib.sha256(read_patch(path)).hexdigest()) for path in patch_files(port)]
