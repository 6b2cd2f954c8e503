"""One download that a project asks for, and the entry of a recipe that serves it."""

import json
import re
from typing import NamedTuple

from harness.credentials import without_credentials
from harness.recipe.schema import Source

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_KEYS = ("url", "git", "tag", "commit", "sha256", "submodules", "extract", "into", "serves")


class Wish(NamedTuple):
    serves: str  # cmake:NAME or wrap:NAME
    address: str
    revision: str | None = None  # a repository has one, and a file has none
    sha256: str | None = None
    submodules: bool = True

    @classmethod
    def of(cls, entry: Source) -> "Wish":
        return cls(entry.serves or "", entry.git or entry.url[0], entry.tag or entry.commit, entry.sha256)

    @property
    def name(self) -> str:
        return self.serves.partition(":")[2]

    def __str__(self) -> str:
        return without_credentials(self.address) + (f" at {self.revision}" if self.revision else "")

    def entry(self) -> Source:
        """With the pin that the project itself has, if any."""
        if self.revision is None:
            return Source(url=(self.address,), sha256=self.sha256 and self.sha256.lower(), serves=self.serves)
        commit = self.revision if COMMIT.fullmatch(self.revision) else None
        tag, submodules = None if commit else self.revision, None if self.submodules else False
        return Source(git=self.address, tag=tag, commit=commit, submodules=submodules, serves=self.serves)

    def is_met_by(self, source: Source) -> bool:
        """serve.cmake has the same rule."""
        if self.revision is None:
            same_hash = self.sha256 and self.sha256.lower() == (source.sha256 or "").lower()
            return bool(source.url and (same_hash or comparable(source.url[0]) == comparable(self.address)))
        if not source.git or self.revision == source.commit:
            return bool(source.git)
        abbreviated = len(self.revision) >= 7 and (source.commit or "").startswith(self.revision)
        return comparable(source.git) == comparable(self.address) and (abbreviated or self.revision == source.tag)


def comparable(address: str) -> str:
    return without_credentials(address).replace("://git@", "://").rstrip("/").removesuffix(".git")


def is_pinned(source: Source) -> bool:
    return bool(source.commit or source.sha256)


def entry_lines(source: Source) -> list[str]:
    """As an item of `source:`, with no secret."""
    values = {key: value for key in _KEYS if (value := getattr(source, key)) != getattr(Source(), key)}
    lines = [f"{key}: {_scalar(value[0] if key == 'url' else value)}" for key, value in values.items()]
    return [f"  - {lines[0]}", *(f"    {line}" for line in lines[1:])]


def how_to_declare(sources: list[Source], origin: str, *, instead: bool = False) -> str:
    """A hint with the lines to paste."""
    pinning = "" if all(map(is_pinned, sources)) else f", then run `harness makesum {origin}`"
    verb = "replace its entry under `source:` with this" if instead else "add this under `source:` in the recipe"
    return "\n".join([f"{verb}{pinning}:", *(line for source in sources for line in entry_lines(source))])


def _scalar(value: str | bool) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = without_credentials(value)
    plain = re.fullmatch(r"[\w/][\w+.~/:@%?&=-]*(?<!:)", text, re.ASCII) and text.lower() != "null"
    return text if plain else json.dumps(text)
