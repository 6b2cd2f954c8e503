"""Removes large folders that nobody needs any more, without making a run wait for it.

Where a disk is told of each freed block, removing a file can take twenty times as long as writing it.
"""

import fcntl
import itertools
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from harness.store.files import remove_tree, walk

FOLDER = "trash"
MANY = 2000  # files and folders
# The lock is the shell's input until `rm` has it, since a command in the background is given no input.
_REMOVE = 'exec 3<&0; { rm -rf -- "$0" || { chmod -R u+rwX -- "$0"; rm -rf -- "$0"; }; } &'


def throw_away(path: Path, trash: Path) -> None:
    """The path is gone at once. Its name must be one that is never used again."""
    with suppress(OSError):
        if not path.is_symlink() and next(itertools.islice(walk(path), MANY, None), None):
            trash.mkdir(exist_ok=True)
            path = path.rename(trash / path.name)
            _start_removing(path)
            return
    remove_tree(path)


def take_out(trash: Path, *, wait: bool = False) -> None:
    """Go on with removals whose process was killed."""
    for path in trash.glob("*"):
        with suppress(OSError):
            if wait:
                remove_tree(path)
            else:
                _start_removing(path)


def _start_removing(folder: Path) -> None:
    """The process may outlive this one. It holds a lock on the folder, so that no second one is started."""
    lock, none = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW), subprocess.DEVNULL
    try:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            argv, env = ("/bin/sh", "-c", _REMOVE, folder), {"PATH": os.defpath}
            subprocess.run(argv, stdin=lock, stdout=none, stderr=none, cwd="/", env=env, start_new_session=True)
    finally:
        os.close(lock)
