"""Which submodules a commit has, and where they are."""

import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple

from harness.errors import PortError
from harness.sources.access.addresses import parse_address

if TYPE_CHECKING:
    from harness.sources.access.reach import Reach
    from harness.sources.git import Commit


class Submodule(NamedTuple):
    path: str
    url: str  # as `.gitmodules` has it
    commit: str


def submodules_of(commit: "Commit") -> list[Submodule]:
    """Those that `git submodule update --init` would fetch."""
    tree = commit.git("ls-tree", "-r", "-z", commit.name)
    links = {path: name for name, path in re.findall(r"(?:^|\0)160000 commit (\w+)\t([^\0]+)", tree)}
    if not links or not re.search(r"\t\.gitmodules\0", tree):
        return []
    listed = commit.git("config", "--no-includes", "--null", "--list", f"--blob={commit.name}:.gitmodules")
    sections: dict[str, dict[str, str]] = {}
    for name, key, value in re.findall(r"(?:^|\0)submodule\.([^\0\n]+)\.(\w+)\n([^\0]*)", listed):
        sections.setdefault(name, {})[key] = value
    wanted = (each for each in sections.values() if each.get("update") != "none" and "url" in each)
    urls = {posixpath.normpath(each.get("path", "")): each["url"] for each in wanted}
    return [Submodule(path, urls[path], name) for path, name in links.items() if path in urls]


def submodule_address(parent: str, written: str) -> str:
    """An address that starts with `./` or `../` is relative to the parent repository's, and stays on its server."""
    if not written.startswith(("./", "../")):
        return written
    server = re.match(r"[\w+]+://[^/]*/|[^/]*:/?|/?", parent)
    assert server
    path = posixpath.normpath(posixpath.join(parent[server.end() :].partition("?")[0], written))
    if path.partition("/")[0] == "..":
        raise PortError(f'its address "{written}" leaves the server', "correct it in .gitmodules")
    return server[0] + path


def over_https(reach: "Reach", url: str) -> str:
    """A forge hands out `git@HOST:PATH` over HTTPS too, to someone with no key."""
    address = parse_address(url)
    if not address or (address.scheme, address.login, address.port) != ("ssh", "git", 22) or reach.allows(address):
        return url
    return f"https://{address.host}/{address.path.lstrip('/')}"
