"""Why a key changed, in words. Inputs map a name such as "patch patch-x" to a hash or a short value."""

from collections.abc import Mapping

# Kinds whose values start with something that a person can read.
_READABLE = ("package", "compiler", "option", "architecture", "epoch", "driver")
# Kinds whose names speak for themselves.
_PLAIN = ("package", "patch", "file")


def describe_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """A phrase for each input that differs: the port's own first, then Debian's packages."""
    names = sorted((n for n in {*old, *new} if old.get(n) != new.get(n)), key=lambda n: (n.startswith("package "), n))
    return [_describe(name, old.get(name), new.get(name)) for name in names]


def _describe(name: str, old: str | None, new: str | None) -> str:
    kind, _, rest = name.partition(" ")
    subject = rest if kind in _PLAIN and rest else name
    if old is None or new is None:
        return f"{subject} {'added' if old is None else 'removed'}"
    before, after = old.partition(" ")[0], new.partition(" ")[0]
    return f"{subject} {before} -> {after}" if kind in _READABLE and before != after else f"{subject} changed"
