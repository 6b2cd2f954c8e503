"""Which files of a port's folder are inputs. Nothing else in it is read, hashed or copied."""

import functools
import hashlib
import os
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from harness.inputs.checkout import Entry
from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import Port
from harness.sources.checkout.contents import disguised
from harness.sources.checkout.frozen import Frozen, frozen_checkout
from harness.sources.checkout.listing import printable
from harness.sources.kinds.path import local_path
from harness.store.files import file_digest, inside, walk
from harness.store.inputs import Input

# `path: .` names the recipe's own folder. These are not a part of that source,
_NOT_SOURCE = ("recipe.yaml", "recipe.lock", "distinfo", "pkg-plist", "baselines")
# and neither is what holds secrets by custom, or an editor's copy of a recipe that may hold them.
_PRIVATE = re.compile(r"\.env(\..*|rc)?|\.git|\.netrc|[.#]*recipe\.yaml.+")
_LEFT_OVER = re.compile(r"[.#].*|.*(~|\.orig|\.rej|\.bak)")
_EXECUTABLE = " executable"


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
    """`tests/` and `baselines/`. A link to a file or folder elsewhere in the port or project stands for it."""
    for top, path in (("tests", port.tests_folder), ("baselines", port.folder / "baselines")):
        if (folder := inside(port.recipe_file.parent, str(path.absolute()))) and folder.is_dir():
            entries = _through_links(port, top, (folder,))
            yield from (e for e in entries if top == "tests" or not _LEFT_OVER.fullmatch(e.name.partition("/")[2]))


def _through_links(port: Port, top: str, entered: tuple[Path, ...]) -> Iterator[Entry]:
    folder = entered[-1]
    for name, entry in walk(folder):
        path, name = Path(entry.path), f"{top}/{name}"
        target = inside(port.recipe_file.parent, entry.path) if entry.is_symlink() else None
        if not target or (top == "tests" and target.is_relative_to(folder) and not os.path.isabs(os.readlink(path))):
            yield Entry(name, path)
        elif target.is_dir() and not any(above.is_relative_to(target) for above in entered):
            yield from _through_links(port, name, (*entered, target))
        else:
            yield Entry(name, target if target.is_file() else path)


def file_inputs(entries: Iterable[Entry], private: Container[str] = ()) -> list[Input]:
    """Folders do not count, since git does not keep empty ones."""
    digests = {}
    for name, path in entries:
        shown = printable(name)
        public = disguised if shown in private else str
        if path.is_symlink():
            digests[shown] = "link " + public(hashlib.sha256(os.fsencode(os.readlink(path))).hexdigest())
        elif path.is_file():
            digests[shown] = public(file_digest(path)) + (_EXECUTABLE if path.stat().st_mode & 0o100 else "")
    return [Input("file", name, digest) for name, digest in digests.items()]


def is_private(frozen: Port, path: Path) -> bool:
    """Whether this file of a snapshot's folder is an untracked one of a project."""
    if not frozen.is_project or not path.is_relative_to(frozen.folder):
        return False
    return printable(str(path.relative_to(frozen.folder))) in frozen_checkout(frozen).record.own_untracked


def folder_digest(frozen: Port, name: str, plain: str) -> str:
    """The hash of a folder of the port's, as a record may hold it."""
    own = frozen_checkout(frozen).record.own_untracked if frozen.is_project else ()
    return disguised(plain) if any(each.startswith(f"{name}/") for each in own) else plain


def private_contents(frozen: Port) -> dict[tuple[int, str], str]:
    """The names of the files that may not be published, by size and hash. A copy of a tracked file is no secret."""
    return _private_contents(frozen_checkout(frozen), frozen.folder) if frozen.checkout else {}


@functools.lru_cache(maxsize=4)
def _private_contents(checkout: Frozen, folder: Path) -> dict[tuple[int, str], str]:
    found = {
        ((checkout.store / file.sha256).stat().st_size, file.sha256): printable(name)
        for name, file in checkout.files.items()
        if file.private and file.kind != "link"
    }
    for own, name in checkout.record.own_untracked.items():
        if (path := inside(folder, own)) and path.is_file() and not (folder / own).is_symlink():
            found[path.stat().st_size, file_digest(path)] = name
    public = {file.sha256 for file in checkout.files.values() if not file.private} if found else ()
    return {(size, sha256): name for (size, sha256), name in found.items() if size and sha256 not in public}


def is_private_content(frozen: Port, content: bytes) -> bool:
    return bool(frozen.checkout) and (len(content), hashlib.sha256(content).hexdigest()) in private_contents(frozen)


def is_executable(file: Input) -> bool:
    return file.digest.endswith(_EXECUTABLE)


def patch_inputs(port: Port) -> list[Input]:
    return [Input("patch", path.name, hashlib.sha256(read_patch(path)).hexdigest()) for path in patch_files(port)]
