"""Whether a test has left anything behind, so that a container can run it again as if for the first time."""

import os
from collections.abc import Iterable


def traces_in(folders: Iterable[str]) -> list[tuple[str, int, int]] | None:
    """It changes with any write, since no program can set a file's change time. None if it cannot be told."""
    found, pending = [], [folder for folder in folders if os.path.isdir(folder)]
    try:
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    facts = entry.stat(follow_symlinks=False)
                    found.append((entry.path, facts.st_size, facts.st_ctime_ns))
                    pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    except OSError:
        return None
    return sorted(found)
