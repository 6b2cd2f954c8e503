"""One changed input, as the search handles it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from harness.store.bisect_record import Cause
from harness.store.files import digest

Key = tuple[str, ...]


@dataclass(frozen=True)
class Change:
    key: Key  # its first word says which part of a trial reads it
    causes: tuple[Cause, ...] = field(compare=False)  # several, where they can only move together
    builds: bool = field(default=True, compare=False)  # whether it takes another build
    along: tuple[Cause, ...] = field(default=(), compare=False)  # what must move with it
    commit: str | None = None  # of a source: it has come only so far


Choice = frozenset[Change]  # a trial takes these from the bad run, and all else from the good one
NOTHING: Choice = frozenset()


def name_of(choice: Iterable[Change]) -> str:
    return digest(sorted((change.key, change.commit or "") for change in choice))[:16]


def causes_of(changes: Iterable[Change]) -> list[Cause]:
    return [cause for change in changes for cause in change.causes]
