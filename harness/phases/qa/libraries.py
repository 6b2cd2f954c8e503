"""Libraries that staged programs need. Whatever provides one becomes a dependency of the package."""

import posixpath
import re
import stat
from collections.abc import Iterator

from msgspec.structs import replace

from harness.jail.guest import read_lines
from harness.phases.qa.staged import Staged, listed_name
from harness.phases.qa.table import Problem
from harness.recipe.port import PREFIX
from harness.runs.build import stored
from harness.store.files import walk

_LIB = ("lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu")  # where the dynamic linker looks
# For each library: the packages that own a file of that name, then what they ask their users to depend on.
_OWNERS = r"""
cd /var/lib/dpkg/info; printf '/%s\n' "$@" > /tmp/names
grep -HFf /tmp/names -- *.list | sed 's/^/file /'; sed 's/^/shlib /' -- *.shlibs
"""


def check(staged: Staged) -> Iterator[Problem]:
    build = staged.build
    users = {name: path for path, linkage in staged.linked.items() for name in linkage.needed}
    own = {posixpath.basename(path): path for path, mode in staged.modes.items() if not stat.S_ISDIR(mode)}
    missing = users.keys() - own.keys()
    for path, linkage in staged.linked.items():
        for name in linkage.needed:
            # Only a warning: a wrapper may set the path, or the library may be loaded before.
            if name in own and not linkage.rpath and not any(f"{PREFIX}/{lib}/{name}" in staged.modes for lib in _LIB):
                where = listed_name(own[name])
                yield Problem(f"{listed_name(path)} needs {where}, and has no RPATH that leads there", fatal=False)
    for origin in build.inputs.ports if missing else ():
        payload = stored.part(build.cache, "payloads", build.plan.needs[origin].payload)
        if found := missing & {entry.name for _, entry in walk(payload)}:
            build.libraries[origin] = ""
            missing -= found
    owners = _debian_owners(staged, sorted(name for name in missing if name.isprintable())) if missing else {}
    build.libraries |= dict(owners.values())
    for name in sorted(missing - owners.keys()):
        yield Problem(f"{listed_name(users[name])} needs {name}, which no dependency provides")


def _debian_owners(staged: Staged, names: list[str]) -> dict[str, tuple[str, str]]:
    """By library: its package, and the least version that the package vouches for."""
    lines: list[str] = []
    job = replace(staged.build.job(), argv=("sh", "-c", _OWNERS, "sh", *names))
    staged.build.check(staged.build.jail.engine.run(job, read_lines(lines.append)), None)
    least = dict(re.findall(r"^shlib \S+ \S+ (\S+) \(>= (\S+)\)", "\n".join(lines), re.MULTILINE))
    owners: dict[str, tuple[str, str]] = {}
    # The shortest path is the one that the dynamic linker finds.
    for line in sorted(lines, key=lambda line: (line.count("/"), line)):
        if (match := re.fullmatch(r"file ([^:]+?)(?::\w+)?\.list:/.*/([^/]+)", line)) and match[2] in names:
            owners.setdefault(match[2], (match[1], least.get(match[1], "")))
    return owners
