"""The files of a port's own that go into its build: `files/`, `path:` sources, patches and the plist."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import Port
from harness.sources.kinds.path import local_path
from harness.store.files import file_digest, remove_tree, walk

# `path: .` names the recipe's own folder. These are not a part of that source.
_NOT_SOURCE = ("recipe.yaml", "recipe.lock", "distinfo", "pkg-plist", "baselines")


def _entries(port: Port) -> Iterator[tuple[str, Path]]:
    """Each file, folder and link, with its path below the recipe's folder."""
    tops = {os.path.normpath(str(s.path)): local_path(port, s) for s in port.recipe.source if s.path}
    if (port.folder / "files").is_dir():
        tops["files"] = port.folder.joinpath("files").resolve()
    for top, path in sorted(tops.items()):
        yield top, path
        for name, entry in walk(path) if path.is_dir() else ():
            if top != "." or name.partition("/")[0] not in _NOT_SOURCE:
                yield os.path.normpath(f"{top}/{name}"), Path(entry.path)


def file_inputs(port: Port) -> dict[str, str]:
    """Folders do not count, since git does not keep empty ones."""
    inputs = {}
    for name, path in _entries(port):
        label = "file " + os.fsencode(name).decode(errors="backslashreplace")
        if path.is_symlink():
            inputs[label] = "link " + hashlib.sha256(os.fsencode(os.readlink(path))).hexdigest()
        elif path.is_file():
            inputs[label] = file_digest(path) + (" executable" if path.stat().st_mode & 0o100 else "")
    return inputs


def patch_inputs(port: Port) -> dict[str, str]:
    return {f"patch {path.name}": hashlib.sha256(read_patch(path)).hexdigest() for path in patch_files(port)}


def freeze(port: Port, tree: Path) -> Port:
    """The port in a private tree, safe from edits during the build, with no trace of the checkout's times and umask."""
    frozen = replace(port, tree=tree)
    remove_tree(tree)  # what an attempt on a full disk left
    frozen.folder.mkdir(parents=True)
    frozen.patch_folder.mkdir(parents=True)
    links = []
    for name, path in _entries(port):
        target = frozen.folder / name
        if path.is_symlink():
            links.append((target, os.readlink(path)))  # made last, so that nothing is written through one
        elif path.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
            target.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
    for source in port.recipe.source:
        if source.path and local_path(port, source).is_dir():
            (frozen.folder / source.path).mkdir(parents=True, exist_ok=True)
    for target, _ in links:
        target.parent.mkdir(parents=True, exist_ok=True)
    for target, points_at in links:
        if not os.path.lexists(target):
            target.symlink_to(points_at)
    for path in patch_files(port):
        (frozen.patch_folder / path.name).write_bytes(read_patch(path))
    for _, entry in walk(tree):
        os.utime(entry, (port.epoch, port.epoch), follow_symlinks=False)
    return frozen
