"""Removes old nights, and nothing else that lies beside them."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from harness.runs.catalog import RUN_ID, held, list_runs
from harness.runs.run import RECORD
from harness.store.files import remove_tree


class _Heading(msgspec.Struct):
    id: str
    command: str
    harness: str


def _is_night(folder: Path) -> bool:
    """A night that was copied or renamed is one that somebody saved."""
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        heading = msgspec.json.decode((folder / RECORD).read_bytes(), type=_Heading)
        return heading.command == "nightly" and heading.id == folder.name
    return False


def prune(logs: Path, keep: int, needed: Collection[Path]) -> list[str]:
    """Remove all but the last nights, sparing any that a process still works in or reads. Gives their names."""
    nights, removed = [folder for folder in list_runs(logs) if RUN_ID.fullmatch(folder.name) and _is_night(folder)], []
    for folder in (folder for folder in nights[:-keep] if folder not in needed):
        with suppress(BlockingIOError, FileNotFoundError), held(folder, alone=True):
            remove_tree(folder)
            removed.append(folder.name)
    return removed
