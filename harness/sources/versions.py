"""Reads versions out of the names that upstream lists."""

import re
from collections.abc import Iterable

from harness.errors import InputError
from harness.sources.names import version_pattern

_RELEASE_WORDS = ("alpha", "beta", "pre", "rc", "dev", "post", "pl", "patch")


class Unlisted(InputError):
    """This source has no list of versions."""


def versions_like(example: str, version: str, names: Iterable[str]) -> list[str]:
    """The versions in those names that have the form of the example, which holds the version."""
    first, *rest = map(re.escape, re.split(version_pattern(version), example))
    if not rest:
        raise Unlisted(f'"{example}" does not hold the version')
    pattern = re.compile(first + r"(?P<version>\d[A-Za-z0-9+.~-]*?)" + "(?P=version)".join(rest))
    found = [match["version"] for name in names if (match := pattern.fullmatch(name))]
    # a-2.0-win64.zip and a-2.0-docs.zip lie beside a-2.0.zip.
    known = {*_words(version), *_RELEASE_WORDS}
    if not (found := [each for each in found if known.issuperset(_words(each))]):
        raise Unlisted(f'upstream lists nothing like "{example}"')
    return found


def _words(version: str) -> list[str]:
    """Less one letter straight after a number, as in 1.1.1w and 9.6p1."""
    return re.findall(r"[a-z]{2,}|(?<![a-z\d])[a-z]", version.lower())
