"""File operations that stay safe on folders which recipe code has written: no link in them is followed."""

import hashlib
import operator
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

_NAME = operator.attrgetter("name")


def digest(value: object) -> str:
    """The hash of any value that JSON can hold; the order of dictionary keys does not count."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def file_digest(path: Path | str) -> str:
    total = hashlib.sha256()
    file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))  # a file object costs more than a small file's hash
    try:
        while piece := os.read(file, 1 << 16):
            total.update(piece)
    except IsADirectoryError as error:
        raise IsADirectoryError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        os.close(file)
    return total.hexdigest()


def walk(folder: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything below the folder with its relative path, in name order, a folder before its content."""

    def entries(path: Path | str) -> Iterator[os.DirEntry[str]]:
        with os.scandir(path) as found:
            return iter(sorted(found, key=_NAME))

    pending = [("", entries(folder))]
    while pending:
        prefix, rest = pending[-1]
        for entry in rest:
            yield (name := prefix + entry.name), entry
            if entry.is_dir(follow_symlinks=False):
                pending.append((name + "/", entries(entry.path)))
                break
        else:
            pending.pop()


def tree_digest(folder: Path) -> str:
    """The hash of a folder's names, content, link targets and executable bits. Empty folders do not count."""
    total = hashlib.sha256()
    for name, entry in walk(folder) if folder.is_dir() else ():
        total.update(tree_part(name, entry.path, entry.stat(follow_symlinks=False).st_mode))
    return total.hexdigest()


def tree_part(name: str, path: str, mode: int, content: str | None = None) -> bytes:
    """What one entry adds to `tree_digest`. `content` is a file's hash, if that is known."""
    if stat.S_ISLNK(mode):
        return os.fsencode(f"{name}\0link\0{os.readlink(path)}\0")
    if stat.S_ISREG(mode):
        return os.fsencode(f"{name}\0{mode & stat.S_IXUSR}\0{content or file_digest(path)}\0")
    return b""


def make_folder(folder: Path, mode: int = 0o755) -> None:
    """The folder and any parents that it lacks, with this mode whatever the umask. One that exists is left alone."""
    if not folder.is_dir():
        make_folder(folder.parent, mode)
        folder.mkdir(mode, exist_ok=True)
        folder.chmod(mode)


def set_plain_modes(folder: Path) -> None:
    """755 for folders and programs and 644 for other files, so that no job can tell which umask wrote them."""
    folder.chmod(0o755)
    for _, entry in walk(folder):
        if not entry.is_symlink():
            os.chmod(entry, 0o755 if entry.is_dir() or entry.stat().st_mode & stat.S_IXUSR else 0o644)


def copy_tree(source: Path, target: Path, *, merge: bool = False, share: bool = False) -> None:
    """Copy folders, files and links with their modes and times. Sockets, pipes and devices are left out.

    With `share`, a file becomes a hard link to its original where it can. No two files of the copy are the same one.
    """
    make_folder(target)
    folders = []
    for name, entry in walk(source):
        copy, status = f"{target}/{name}", entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            if not (merge and os.path.isdir(copy)):
                os.mkdir(copy)
            folders.append((copy, status))
        elif stat.S_ISLNK(status.st_mode):
            os.symlink(os.readlink(entry), copy)
            os.utime(copy, ns=(status.st_mtime_ns, status.st_mtime_ns), follow_symlinks=False)
        elif stat.S_ISREG(status.st_mode) and not (share and status.st_nlink == 1 and _linked(entry.path, copy)):
            copy_file(entry.path, copy)
            _copy_status(copy, status)
    for copy, status in reversed(folders):
        _copy_status(copy, status)


def _linked(source: str, target: str) -> bool:
    try:
        os.link(source, target)
    except OSError:
        return False
    return True


def copy_file(source: Path | str, target: Path | str) -> None:
    """Copy a regular file's content. On btrfs, XFS and ZFS the two share their blocks."""
    with suppress(AttributeError, OSError), open(source, "rb", buffering=0) as old, open(target, "wb", 0) as new:
        left = os.fstat(old.fileno()).st_size
        while left and (copied := os.copy_file_range(old.fileno(), new.fileno(), left)):
            left -= copied
        if not left:
            return
    shutil.copyfile(source, target)  # between file systems, off Linux, or to raise the error


def _copy_status(path: str, status: os.stat_result) -> None:
    os.chmod(path, stat.S_IMODE(status.st_mode))
    os.utime(path, ns=(status.st_mtime_ns, status.st_mtime_ns))


def make_readable(folder: Path) -> None:
    """Give the owner back the rights that a build took from its own files, so that they can be copied and removed."""
    folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
    for _, entry in walk(folder):
        mode = entry.stat(follow_symlinks=False).st_mode
        needed = stat.S_IRWXU if stat.S_ISDIR(mode) else stat.S_IRUSR if stat.S_ISREG(mode) else 0
        if mode & needed != needed:
            os.chmod(entry.path, stat.S_IMODE(mode) | needed)


def folder_size(folder: Path) -> int:
    """The bytes of disk that its content takes. A live run may be changing it."""
    total = 0
    with suppress(OSError):
        for _, folders, files, parent in os.fwalk(folder):
            for name in (*folders, *files):
                with suppress(OSError):
                    status = os.stat(name, dir_fd=parent, follow_symlinks=False)
                    total += status.st_blocks * 512
                    if stat.S_ISDIR(status.st_mode) and status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                        _open_up(name, parent, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)
    return total


def _open_up(name: str, parent: int, mode: int) -> None:
    """Through a descriptor, since recipe code may put a link in the folder's place at any moment."""
    handle = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    try:
        os.chmod(f"/proc/self/fd/{handle}", mode)
    finally:
        os.close(handle)


def remove_tree(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        _remove_folder(path)
    except PermissionError:
        with suppress(FileNotFoundError):
            make_readable(path)
        _remove_folder(path)


def _remove_folder(path: Path) -> None:
    """Another process may be removing a part of it."""
    shutil.rmtree(path, ignore_errors=True)
    if os.path.lexists(path):
        shutil.rmtree(path)  # to raise the reason


def inside(folder: Path, relative: str) -> Path | None:
    """The path below the folder, or None if `..` or a link would lead it out."""
    top = Path(os.path.realpath(folder))
    path = Path(os.path.realpath(top / relative))
    return path if path.is_relative_to(top) else None


def write_atomic(path: Path, data: bytes, *, follow_link: bool = True) -> None:
    """Readers see the old file or the new one, never a part. It keeps its mode, and a new one follows the umask.

    A link is written through, as an editor would. Where recipe code may have made it, pass `follow_link=False`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if follow_link and path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
        path.write_bytes(data)
        return
    # As the kernel does in /tmp, follow no link that another user has put into a folder which is not theirs.
    if follow_link and path.is_symlink() and path.lstat().st_uid in (os.geteuid(), path.parent.stat().st_uid):
        path = Path(os.path.realpath(path))
    old = path.stat() if not path.is_symlink() and path.is_file() else None
    partial = path.with_name(f".{path.name}.{os.urandom(6).hex()}.partial")
    try:
        partial.touch(0o600 if old else 0o666, exist_ok=False)
        partial.write_bytes(data)
        if old:
            with suppress(AttributeError, OSError):  # only root may give a file away, and Windows has no owners
                os.chown(partial, old.st_uid, old.st_gid)
            partial.chmod(stat.S_IMODE(old.st_mode))
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: object, *, follow_link: bool = False) -> None:
    """Records often lie among files that a recipe brought, so a link in their place is replaced."""
    write_atomic(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n", follow_link=follow_link)
