"""The folder that gets the case. Only what an earlier shrink wrote there, and nobody has changed, is ever replaced."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.runs.shrink.port import Files, put
from harness.runs.shrink.result import SHRINK_FORMAT, Shrunk
from harness.store.files import file_digest, inside, write_json

RECORD = "shrink.json"
_HINT = "give -o a new folder"


class _Written(msgspec.Struct):
    format: int
    files: dict[str, str]


def replaceable(folder: Path, wanted: Iterable[str] = ()) -> list[Path]:
    """The files of an earlier case. Raises if the folder cannot take a new one, with the files `wanted`."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is not a folder", _HINT)
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: cannot be written to", _HINT)
    if nearest != folder or not any(folder.iterdir()):
        return []
    try:
        written = msgspec.json.decode((folder / RECORD).read_bytes(), type=_Written)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        raise InputError(f"{folder}: is not empty, and was not written by `harness shrink`", _HINT) from None
    if written.format > SHRINK_FORMAT:
        raise InputError(f"{folder / RECORD}: format {written.format} is newer than this harness reads", _HINT)
    found = []
    for name in dict.fromkeys((*written.files, *wanted)):
        if "\0" in name or not (path := inside(folder, name)) or (folder / name).is_symlink():
            raise InputError(f"{folder}: {name} leads to another place", _HINT)
        if path.exists():
            if not path.is_file() or file_digest(path) != written.files.get(name):
                raise InputError(f"{folder / name}: is not as `harness shrink` wrote it, and would be lost", _HINT)
            found.append(path)
    return found


def write_folder(folder: Path, files: Files, result: Shrunk) -> Shrunk:
    for path in replaceable(folder, files):
        path.unlink()
    result = replace(result, files={name: hashlib.sha256(data).hexdigest() for name, data in files.items()})
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / RECORD, result)  # first, so that the folder is known as ours whenever this is killed
    put(files, folder)
    return replace(result, folder=str(folder))
