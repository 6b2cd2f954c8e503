"""Run folders: `logs/<run>/run.json`, a log per port, and `logs/latest`."""

import os
import time
from pathlib import Path

import msgspec

from harness.errors import InputError
from harness.store.files import write_json
from harness.store.records import RUN_FORMAT, RunRecord

RECORD = "run.json"


class _Versioned(msgspec.Struct):
    format: int


def new_run(logs: Path) -> Path:
    """Make the folder of a new run. Names sort by time."""
    logs.mkdir(parents=True, exist_ok=True)
    while True:
        now = time.time()
        folder = logs / (time.strftime("%Y-%m-%d_%Hh%Mm%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}s")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def write_run(folder: Path, record: RunRecord) -> None:
    write_json(folder / RECORD, record)


def mark_latest(folder: Path) -> None:
    link = folder / ".latest"
    link.symlink_to(folder.name)
    os.replace(link, folder.parent / "latest")


def read_run(folder: Path) -> RunRecord:
    path = folder / RECORD
    try:
        data = path.read_bytes()
        if (version := msgspec.json.decode(data, type=_Versioned).format) > RUN_FORMAT:
            raise InputError(f"{path}: format {version} is newer than this harness reads", "update the harness")
        return msgspec.json.decode(data, type=RunRecord)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}", "a run is a folder below logs/") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not a run record: {error}") from None


def list_runs(logs: Path) -> list[Path]:
    """The folders of the kept runs, oldest first."""
    return sorted(path.parent for path in logs.glob(f"*/{RECORD}") if not path.parent.is_symlink())


def find_run(name: str, logs: Path | None) -> Path:
    """The folder of a run given as a folder, as its run.json, or as a name below `logs`."""
    given = Path(name)
    for folder in (given.parent if given.name == RECORD else given, *([logs / name] if logs else [])):
        if (folder / RECORD).is_file():
            return folder.resolve()
    raise InputError(f"{name}: no such run", f"give a folder that holds {RECORD}, such as logs/latest")
