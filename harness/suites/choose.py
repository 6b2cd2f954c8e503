"""Which tests run: tiers, -k and shards."""

import hashlib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from harness.recipe.schema import Suite


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a glob fits. A whole name fits too, though it may hold brackets."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def keywords_for(suite: Suite, suites: Sequence[Suite], keywords: Sequence[str]) -> list[str]:
    """The keywords that can select a test of this suite: one that starts with another's `name/` cannot."""
    others = tuple(f"{other.name}/" for other in suites if other.name != suite.name)
    return [keyword for keyword in keywords if not keyword.startswith(others)]


def by_keywords(suite: str, names: Sequence[str], keywords: Sequence[str]) -> list[str]:
    """A keyword is a whole name, or else a part of `suite/name` or a glob. No keyword selects all."""
    chosen: set[str] = set()
    for keyword in keywords:
        whole = [name for name in names if keyword in (name, f"{suite}/{name}")]
        chosen.update(whole or (name for name in names if _fits(keyword, suite, name)))
    return [name for name in names if name in chosen or not keywords]


def _fits(keyword: str, suite: str, name: str) -> bool:
    full = f"{suite}/{name}"
    return keyword in full or ("*" in keyword and (fnmatchcase(name, keyword) or fnmatchcase(full, keyword)))


def by_shard(group: str, names: Sequence[str], shard: tuple[int, int] | None) -> list[str]:
    """Shards differ in size by one at most, whatever the order of the names, and a new name moves few others.

    Each name ranks the shards by a hash, and takes the first that has room.
    """
    if shard is None:
        return list(names)
    index, count = shard
    size, spare = divmod(len(names), count)
    members: list[set[str]] = [set() for _ in range(count)]
    for name in sorted(names, key=_hash):
        for number in sorted(range(count), key=lambda number: _hash(f"{group}/{name}/{number}")):
            if len(members[number]) < size + bool(spare):
                spare -= len(members[number]) == size
                members[number].add(name)
                break
    return [name for name in names if name in members[index - 1]]


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()
