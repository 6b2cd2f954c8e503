"""Links that will be broken once the package is installed."""

import os
import posixpath
import stat
from collections.abc import Iterator

from harness.phases.package.qa.staged import Staged, listed_name
from harness.phases.package.qa.table import Problem
from harness.phases.scripts import Scripts

_MOST_HOPS = 40
_ABSENT = 'for path; do [ -e "$path" ] || printf "%s\\n" "$path"; done'


def check(staged: Staged) -> Iterator[Problem]:
    ends = {path: _follow(staged, path) for path, mode in staged.modes.items() if stat.S_ISLNK(mode)}
    foreign = {end for end in ends.values() if end and end not in staged.modes}
    absent = {end for end in foreign if end.startswith(("/construction", "/port/", "/tmp/")) or "\n" in end}
    if asked := sorted(foreign - absent):  # a dependency may have them
        absent.update(Scripts(staged.context).ask(_ABSENT, asked))
    for path, end in ends.items():
        if end is None or end in absent:
            yield Problem(f"{listed_name(path)} is a broken link to {os.readlink(staged.host(path))}")


def _follow(staged: Staged, path: str) -> str | None:
    """Where the link leads on an installed system, or None if it leads round in a circle."""
    done, pending, hops = "/", path.split("/"), 0
    while pending:
        step = posixpath.normpath(posixpath.join(done, pending.pop(0)))
        if not stat.S_ISLNK(staged.modes.get(step, 0)):
            done = step
        elif (hops := hops + 1) > _MOST_HOPS:
            return None
        else:
            target = os.readlink(staged.host(step))
            done, pending = "/" if target.startswith("/") else done, target.split("/") + pending
    return done
