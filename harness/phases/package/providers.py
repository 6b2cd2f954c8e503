"""Who provides the libraries that staged programs need. Each provider becomes a dependency of the package."""

import re
from typing import NamedTuple

from harness.phases.context import Context
from harness.phases.prepare.foreign import foreign_libraries
from harness.phases.scripts import Scripts
from harness.store.files import walk

# For each library: the packages that own a file of that name, then what they ask their users to depend on.
_OWNERS = r"""
cd /var/lib/dpkg/info; printf '/%s\n' "$@" > /tmp/names
grep -HFf /tmp/names -- *.list | sed 's/^/file /'; sed 's/^/shlib /' -- *.shlibs
"""


class Providers(NamedTuple):
    least_versions: dict[str, str]  # by package or port; empty where any version will do
    lacking: list[str]  # the libraries that nothing provides


def find_providers(context: Context, libraries: set[str]) -> Providers:
    missing, ports = set(libraries), {}
    for origin, payload in context.resolution.payloads.items() if missing else ():
        if found := missing & {entry.name for _, entry in walk(context.products.need("payloads", payload))}:
            ports[origin] = ""
            missing -= found
    owners = _debian_owners(context, sorted(name for name in missing if name.isprintable())) if missing else {}
    lacking = missing - owners.keys()
    return Providers(ports | dict(owners.values()), sorted(lacking and lacking - foreign_libraries(context)))


def _debian_owners(context: Context, names: list[str]) -> dict[str, tuple[str, str]]:
    """By library: its package, and the least version that the package vouches for."""
    lines = Scripts(context).ask(_OWNERS, names)
    least = dict(re.findall(r"^shlib \S+ \S+ (\S+) \(>= (\S+)\)", "\n".join(lines), re.MULTILINE))
    owners: dict[str, tuple[str, str]] = {}
    # The shortest path is the one that the dynamic linker finds.
    for line in sorted(lines, key=lambda line: (line.count("/"), line)):
        if (match := re.fullmatch(r"file ([^:]+?)(?::\w+)?\.list:/.*/([^/]+)", line)) and match[2] in names:
            owners.setdefault(match[2], (match[1], least.get(match[1], "")))
    return owners
