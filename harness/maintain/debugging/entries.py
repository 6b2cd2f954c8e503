"""Files and links as a patch can describe them. Recipe code has written these trees, so no link is followed."""

import os
import stat
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from harness.store.files import make_folder, remove_tree

# Git's three modes.
PLAIN, EXECUTABLE, LINK = 0o100644, 0o100755, 0o120000


class Entry(NamedTuple):
    content: bytes  # of a link, what it points at
    mode: int = PLAIN


def mode_of(status: os.stat_result) -> int | None:
    if stat.S_ISREG(status.st_mode):
        return EXECUTABLE if status.st_mode & stat.S_IXUSR else PLAIN
    return LINK if stat.S_ISLNK(status.st_mode) else None


def stays_below(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts and "\0" not in name


def _folders(top: Path, name: str) -> list[Path]:
    return [top / parent for parent in reversed(PurePosixPath(name).parents)]


def read_entry(top: Path, name: str) -> Entry | None:
    if not stays_below(name) or any(map(os.path.islink, _folders(top, name))) or not os.path.lexists(top / name):
        return None
    path = top / name
    if (mode := mode_of(path.lstat())) is None:
        return None
    return Entry(os.readlink(bytes(path)) if mode == LINK else path.read_bytes(), mode)


def write_entry(top: Path, name: str, entry: Entry | None) -> None:
    """Whatever is in the way is replaced. None removes the file."""
    if not stays_below(name):
        raise ValueError(f"{name} leaves its folder")
    path = top / name
    if entry is None:
        if read_entry(top, name):
            path.unlink()
        return
    for folder in _folders(top, name):
        if folder.is_symlink() or not folder.is_dir():
            folder.unlink(missing_ok=True)
            make_folder(folder)
    remove_tree(path)
    if entry.mode == LINK:
        path.symlink_to(os.fsdecode(entry.content))
    else:
        path.write_bytes(entry.content)
        path.chmod(stat.S_IMODE(entry.mode))
