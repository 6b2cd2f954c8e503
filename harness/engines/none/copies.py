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
_ON_ITS_WAY = ".harness-moving"
_MADE, _LENT = "placed.json", "lent.json"  # the paths to remove; the source of each target that goes back first


def _clear() -> None:
    """Undo what was done for the last job, also if it was killed. A shell's folder holds the user's edits."""
    if (lent := STATE / _LENT).exists():
        for target, source in msgspec.json.decode(lent.read_bytes(), type=dict[str, str]).items():
            if os.path.isdir(target) and os.path.isdir(source):  # a killed run's scratch folders may have been swept
                _own(Path(target), os.getuid())
                _move_content(Path(target), Path(source))
        lent.unlink()
    with suppress(FileNotFoundError):
        for path in msgspec.json.decode((STATE / _MADE).read_bytes(), type=list[str]):
            remove_tree(Path(path))
        (STATE / _MADE).unlink()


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
    """Whenever this is killed, what lies under its own name on either side is whole."""
    arriving, leaving = target / _ON_ITS_WAY, source / _ON_ITS_WAY
    remove_tree(arriving)
    remove_tree(leaving)
    try:
        _rename_missing(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy_tree(source, arriving)
        _rename_missing(arriving, target)
        remove_tree(arriving)
    for path in list(source.iterdir()):
        path.rename(leaving)
        remove_tree(leaving)


def _rename_missing(source: Path, target: Path) -> None:
    for path in list(source.iterdir()):
        if not os.path.lexists(target / path.name):
            path.rename(target / path.name)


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
        write_json(STATE / _MADE, list(map(str, made)))
        lent = (mount for mount in mounts if mount.writable and not os.path.lexists(mount.target))
        write_json(STATE / _LENT, {mount.target: str(mount.source) for mount in lent})
        try:
            for mount in mounts:
                _place(mount, uid)
            yield made
        finally:
            _clear()
