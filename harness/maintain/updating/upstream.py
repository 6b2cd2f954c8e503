"""Which version upstream has reached."""

import re
from collections.abc import Iterable

from debian.debian_support import NativeVersion

from harness.recipe.schema import VERSION
from harness.sources.fetch import Fetcher
from harness.sources.kinds.table import kind_of
from harness.sources.versions import Unlisted

_EARLY = re.compile(r"~|(?<![a-z])(?:alpha|beta|pre|rc|dev|[ab](?=\d))", re.IGNORECASE)
_WORD = re.compile(r"[.+~-]*([a-z]+)")


def order(version: str) -> NativeVersion:
    """1.9 < 1.10rc1 < 1.10 < 1.10.post1 < 1.10.1: Debian's order, once the words are spelt as Debian would."""

    def spelt(word: re.Match[str]) -> str:
        early = "~" in word[0] or _EARLY.match(word.string, word.start(1))
        return ("~~" if word[1] == "dev" else "~" if early else "+") + word[1]

    return NativeVersion(_WORD.sub(spelt, version.lower()).replace("-", "."))


def newest(versions: Iterable[str], current: str = "") -> str | None:
    """A pre-release counts only for a port that is on one."""
    valid = (version for version in versions if re.fullmatch(VERSION, version))
    return max((v for v in valid if _EARLY.search(current) or not _EARLY.search(v)), key=order, default=None)


def latest_version(fetcher: Fetcher) -> str:
    """The port's own, if upstream has nothing newer."""
    current, listed = fetcher.port.recipe.version, _versions(fetcher)
    latest = newest(listed, current)
    if latest is None or order(latest) < order(current):
        raise Unlisted("upstream does not list this version" + (f"; its newest is {latest}" if latest else ""))
    return latest if order(latest) > order(current) else current


def _versions(fetcher: Fetcher) -> list[str]:
    """Of the first source that follows the port's version."""
    recipe, unlisted = fetcher.port.recipe, list[Unlisted]()
    for source in (
        source for source in recipe.source if source.version in (None, recipe.version) and not source.serves
    ):
        try:
            if found := kind_of(source).versions(fetcher, source):
                return found
        except Unlisted as error:
            unlisted.append(error)
    raise unlisted[0] if unlisted else Unlisted("it has only local sources, or pinned commits")
