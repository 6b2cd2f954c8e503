"""Set-id and world-writable files."""

import stat
from collections.abc import Iterator

from harness.phases.package.qa.staged import Staged, listed_name
from harness.phases.package.qa.table import Problem


def check(staged: Staged) -> Iterator[Problem]:
    for path, mode in staged.modes.items():
        if stat.S_ISREG(mode) and mode & (stat.S_ISUID | stat.S_ISGID):
            yield Problem(f"{listed_name(path)} is set-id (mode {stat.S_IMODE(mode):o})")
        if not stat.S_ISLNK(mode) and mode & stat.S_IWOTH:
            yield Problem(f"{listed_name(path)} is world-writable (mode {stat.S_IMODE(mode):o})")
