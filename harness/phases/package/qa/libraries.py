"""Libraries that staged programs need, and would not find."""

import posixpath
import stat
from collections.abc import Iterator

from harness.phases.package.qa.staged import Staged, listed_name
from harness.phases.package.qa.table import Problem
from harness.recipe.port import PREFIX

_LIB = ("lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu")  # where the dynamic linker looks


def check(staged: Staged) -> Iterator[Problem]:
    users = {name: path for path, linkage in staged.linked.items() for name in linkage.needed}
    own = {posixpath.basename(path): path for path, mode in staged.modes.items() if not stat.S_ISDIR(mode)}
    for path, linkage in staged.linked.items():
        for name in linkage.needed:
            # Only a warning: a wrapper may set the path, or the library may be loaded before.
            if name in own and not linkage.rpath and not any(f"{PREFIX}/{lib}/{name}" in staged.modes for lib in _LIB):
                where = listed_name(own[name])
                yield Problem(f"{listed_name(path)} needs {where}, and has no RPATH that leads there", fatal=False)
    for name in staged.providers.lacking:
        yield Problem(f"{listed_name(users[name])} needs {name}, which no dependency provides")
