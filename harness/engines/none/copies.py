"""Mounts for a system that allows none: a source is copied to its target for a job, and back if it is writable."""

import errno
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from harness.engines.protocol import Mount
from harness.errors import HostError
from harness.store.claims import exclusive
from harness.store.files import copy_tree, make_folder, remove_tree, walk, write_json

STATE = Path("/var/lib/harness")  # the targets are the system's, so all caches share one lock and one journal
_JOURNAL = STATE / "placed.json"


def _clear() -> None:
    """Remove what the last job was given, also if it was killed."""
    with suppress(FileNotFoundError):
        for path in msgspec.json.decode(_JOURNAL.read_bytes(), type=list[str]):
            remove_tree(Path(path))
        _JOURNAL.unlink()


def _new_paths(source: Path, target: Path) -> Iterator[Path]:
    """The topmost paths that placing the source makes. A folder that exists, such as the prefix, is merged into."""
    if not os.path.lexists(target):
        yield next(path for path in (*reversed(target.parents), target) if not path.exists())
    elif source.is_dir() and not source.is_symlink() and target.is_dir():
        for path in source.iterdir():
            yield from _new_paths(path, target / path.name)
    else:
        raise HostError(f"the engine none needs {target} for a job, but it exists", "use a fresh container")


def _own(top: Path, uid: int) -> None:
    os.lchown(top, uid, uid)
    for _, entry in walk(top):
        mode = entry.stat(follow_symlinks=False).st_mode
        os.lchown(entry, uid, uid)
        if mode & 0o6000 and not entry.is_symlink():  # a new owner clears these bits, and stage QA must see them
            os.chmod(entry, mode & 0o7777)


def _move_content(source: Path, target: Path) -> None:
    try:
        for path in list(source.iterdir()):
            path.rename(target / path.name)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy_tree(source, target, merge=True)
        for path in list(source.iterdir()):
            remove_tree(path)


def _place(mount: Mount, uid: int) -> None:
    target = Path(mount.target)
    for folder in reversed(target.parents):
        if not folder.exists():
            make_folder(folder)
    if not mount.source.is_dir():
        shutil.copyfile(mount.source, target)
        target.chmod(0o644)
    elif mount.writable:
        target.mkdir()
        target.chmod(0o755)
        _move_content(mount.source, target)
        _own(target, uid)
    else:
        if not target.exists():
            make_folder(target)
        copy_tree(mount.source, target, merge=True)
        for name, entry in walk(mount.source):  # the job must be able to read what the invoking user can
            mode = entry.stat(follow_symlinks=False).st_mode & 0o7777
            if not entry.is_symlink() and mode & 0o6055 != (wanted := 0o055 if mode & 0o100 else 0o044):
                os.chmod(target / name, mode & 0o700 | wanted)


@contextmanager
def exclusive_paths() -> Iterator[None]:
    """One job at a time has the fixed paths, and /tmp. Within the block, nothing of another job lies in them."""
    with exclusive(STATE / "lock"):
        _clear()
        yield


@contextmanager
def placed(mounts: Sequence[Mount], uid: int) -> Iterator[list[Path]]:
    """It gives the topmost paths that were made, which hold the mounts and nothing else."""
    mounts = sorted(mounts, key=lambda mount: mount.target)
    with exclusive_paths():
        made = sorted({path for mount in mounts for path in _new_paths(mount.source, Path(mount.target))})
        write_json(_JOURNAL, list(map(str, made)))
        done = []
        try:
            for mount in mounts:
                _place(mount, uid)
                done.append(mount)
            yield made
        finally:
            for mount in (mount for mount in done if mount.writable):
                _own(Path(mount.target), os.getuid())
                _move_content(Path(mount.target), mount.source)
            _clear()
