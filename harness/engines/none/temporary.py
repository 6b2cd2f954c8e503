"""The system's /tmp and /dev/shm, which a job shares with the caller.

Landlock can only allow a folder whole, and builds need /tmp. So what others keep there is closed to the job's user, and
to nobody else, by an entry in its access control list for as long as the job runs.
"""

import errno
import os
import stat
import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.engines.census import Process
from harness.errors import HostError
from harness.store.files import remove_tree

FOLDERS = (Path("/tmp"), Path("/dev/shm"))
_ATTRIBUTE, _HEADER, _ENTRY = "system.posix_acl_access", struct.pack("<I", 2), struct.Struct("<HHI")
_OWNER, _USER, _GROUP, _MASK, _OTHERS, _NO_ID = 0x01, 0x02, 0x04, 0x10, 0x20, 0xFFFFFFFF


class SharedTemporary:
    """`needed` stays open. `exposed` is what the record says cannot be closed; if it is None, nothing is closed."""

    in_memory = False

    def __init__(self, uid: int, needed: Sequence[Path], exposed: Sequence[Path] | None, undo: ExitStack) -> None:
        self._uid, self._needed, self._exposed, self._undo = uid, needed, exposed, undo
        self._closed: set[tuple[Path, int]] = set()

    def close_others(self) -> list[Path]:
        """The result is what could not be closed."""
        failed = []
        for path, status in (found for folder in FOLDERS for found in self._open_to_all(folder)):
            if (path, status.st_ino) not in self._closed:
                try:
                    self._undo.enter_context(_closed_to(self._uid, path, status.st_mode))
                    self._closed.add((path, status.st_ino))
                except FileNotFoundError:
                    continue
                except OSError:
                    failed.append(path)
        return failed

    def used(self, processes: list[Process]) -> list[int]:
        """What others have put there since the last look is closed as well."""
        if self._exposed is not None and (failed := sorted({*self.close_others()} - {*self._exposed})):
            raise HostError(f"the engine none cannot keep {failed[0]} from recipe code", "move it to another folder")
        return [sum(map(_size, _owned_by(self._uid, folder))) for folder in FOLDERS]

    def _open_to_all(self, folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
        for path, status in _entries(folder):
            if status.st_uid == self._uid or stat.S_ISLNK(status.st_mode) or path in self._needed:
                continue
            if any(path in needed.parents for needed in self._needed):
                yield from self._open_to_all(path)
            elif status.st_mode & stat.S_IRWXO:
                yield path, status


def forget_files(uid: int) -> None:
    """Each job starts with none of an earlier one's, as in a container."""
    for folder in (*FOLDERS, Path("/var/tmp")):
        for path in _owned_by(uid, folder):
            with suppress(FileNotFoundError):
                remove_tree(path)


@contextmanager
def _closed_to(uid: int, path: Path, mode: int) -> Iterator[None]:
    if not mode & stat.S_IRWXG:
        raise PermissionError  # the kernel reads no list for such a file
    try:
        before = os.getxattr(path, _ATTRIBUTE, follow_symlinks=False)
    except OSError as error:
        if error.errno != errno.ENODATA:
            raise
        before = None
    rights = {(_OWNER, _NO_ID): mode >> 6 & 7, (_GROUP, _NO_ID): mode >> 3 & 7, (_OTHERS, _NO_ID): mode & 7}
    rights |= {(tag, who): bits for tag, bits, who in _ENTRY.iter_unpack((before or b"")[len(_HEADER) :])}
    rights |= {(_MASK, _NO_ID): mode >> 3 & 7, (_USER, uid): 0}
    entries = (_ENTRY.pack(tag, bits, who) for (tag, who), bits in sorted(rights.items()))
    os.setxattr(path, _ATTRIBUTE, _HEADER + b"".join(entries), follow_symlinks=False)
    inode = path.lstat().st_ino
    try:
        yield
    finally:
        with suppress(OSError):  # an entry that stays concerns the job's user alone
            if path.lstat().st_ino == inode and before:
                os.setxattr(path, _ATTRIBUTE, before, follow_symlinks=False)
            elif path.lstat().st_ino == inode:
                os.removexattr(path, _ATTRIBUTE, follow_symlinks=False)


def _entries(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """The job may be removing them meanwhile."""
    with suppress(OSError):
        for path in list(folder.iterdir()):
            with suppress(OSError):
                yield path, path.lstat()


def _owned_by(uid: int, folder: Path) -> list[Path]:
    return [path for path, status in _entries(folder) if status.st_uid == uid]


def _size(top: Path) -> int:
    pending, blocks = [], 0
    with suppress(OSError):
        pending.append((top, top.lstat()))
    while pending:
        path, status = pending.pop()
        blocks += status.st_blocks
        if stat.S_ISDIR(status.st_mode):
            pending += _entries(path)
    return blocks * 512
