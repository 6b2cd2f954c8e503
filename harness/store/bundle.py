"""A folder as one compressed file, with its modes, times and links, to be sent to another machine."""

import os
import shutil
import stat
import tarfile
from pathlib import Path
from typing import IO

import zstandard

from harness.store.files import walk


def pack(folder: Path, file: IO[bytes]) -> None:
    compressor = zstandard.ZstdCompressor().stream_writer(file, closefd=False)
    with compressor, tarfile.open(fileobj=compressor, mode="w|") as archive:
        for name, entry in walk(folder):
            status, info = entry.stat(follow_symlinks=False), tarfile.TarInfo(name)
            info.mode = stat.S_IMODE(status.st_mode)
            info.pax_headers = {"harness.ns": str(status.st_mtime_ns)}  # ninja compares to the nanosecond
            if stat.S_ISREG(status.st_mode):
                info.size = status.st_size
                with open(entry, "rb") as content:
                    archive.addfile(info, content)
            elif entry.is_symlink():
                info.type, info.linkname = tarfile.SYMTYPE, os.readlink(entry)
                archive.addfile(info)
            elif entry.is_dir():
                info.type = tarfile.DIRTYPE
                archive.addfile(info)


def unpack(file: IO[bytes], folder: Path) -> None:
    """Into an empty folder. Anything that `pack` would not write is a ValueError, and no link is followed."""
    folders = {"": tarfile.TarInfo()}
    try:
        with tarfile.open(fileobj=zstandard.ZstdDecompressor().stream_reader(file), mode="r|") as archive:
            for info in archive:
                parent, _, name = info.name.rpartition("/")
                path = folder / info.name
                if parent not in folders or name in ("", ".", "..") or info.name[0] == "/" or os.path.lexists(path):
                    raise ValueError(f"{info.name!r} does not belong in it")
                if info.isdir():
                    path.mkdir()
                    folders[info.name] = info
                    continue
                if info.issym():
                    path.symlink_to(info.linkname)
                elif info.isreg() and (content := archive.extractfile(info)):
                    with path.open("xb") as target:
                        shutil.copyfileobj(content, target)
                else:
                    raise ValueError(f"{info.name!r} is no file, folder or link")
                _finish(path, info)
    except (tarfile.TarError, zstandard.ZstdError) as error:
        raise ValueError(str(error)) from None
    for name, info in reversed(list(folders.items())[1:]):
        _finish(folder / name, info)


def _finish(path: Path, info: tarfile.TarInfo) -> None:
    if not info.issym():
        path.chmod(info.mode)
    time = int(info.pax_headers.get("harness.ns", 0))
    os.utime(path, ns=(time, time), follow_symlinks=False)
