"""What a build leaves in the cache besides its files."""

import shutil
from pathlib import Path

import msgspec

from harness.phases.result import Built, PhaseResult
from harness.runs.build.log import Section
from harness.store.cache import Cache
from harness.store.files import digest, write_json
from harness.store.inputs import Input
from harness.store.records import PackageRecord, Record

LOG, FACTS = "build.log", "facts.json"
STATE = "state"  # in an unfinished build


class Facts(Record, frozen=True, kw_only=True):
    """Of a finished build, or of one that got to the end of a phase."""

    format: int = 2
    run: str
    sections: tuple[Section, ...]
    engine: str
    stale_rules: tuple[str, ...]
    libraries: dict[str, str]
    build_id: str = ""
    package: PackageRecord | None = None
    incremental: bool = False


class Stored(msgspec.Struct, frozen=True):
    folder: Path
    facts: Facts

    @property
    def result(self) -> PhaseResult:
        """What its phases gave."""
        facts = self.facts
        built = Built(id=facts.build_id, folder=self.folder, package=facts.package) if facts.package else None
        return PhaseResult(
            engine=facts.engine,
            stale_rules=facts.stale_rules,
            libraries=facts.libraries,
            incremental=facts.incremental,
            built=built,
        )


class Last(Record, frozen=True, kw_only=True):
    """A port's latest build: what explains the next one, and where `shell` opens."""

    format: int = 2
    inputs: tuple[Input, ...]
    options: dict[str, bool]
    failed: str | None = None


def write_facts(folder: Path, run: str, result: PhaseResult, log: Path, sections: tuple[Section, ...]) -> None:
    facts = Facts(
        run=run,
        sections=sections,
        engine=result.engine,
        stale_rules=result.stale_rules,
        libraries=result.libraries,
        incremental=result.incremental,
        build_id=result.built.id if result.built else "",
        package=result.built.package if result.built else None,
    )
    shutil.copyfile(log, folder / LOG)
    write_json(folder / FACTS, facts)


def find_stored(cache: Cache, kind: str, key: str) -> Stored | None:
    """`kind` is "builds", or "unfinished"."""
    folder = cache.find(kind, key)
    return Stored(folder, _read_facts(folder)) if folder else None


def facts_here(cache: Cache, key: str) -> Facts | None:
    """Of the finished build in this machine's cache, which is left free to be replaced."""
    if (folder := cache.find("builds", key, pull=False)) is None:
        return None
    facts = _read_facts(folder)
    cache.claims.release(folder.name)
    return facts


def _read_facts(folder: Path) -> Facts:
    return msgspec.json.decode((folder / FACTS).read_bytes(), type=Facts)


def _last_key(slug: str) -> str:
    return digest([slug, Last(inputs=(), options={}).format])


def last_build(cache: Cache, slug: str) -> Last | None:
    return cache.load("last-builds", _last_key(slug), Last)


def remember(cache: Cache, slug: str, last: Last) -> None:
    if last_build(cache, slug) != last:
        cache.save("last-builds", _last_key(slug), last)
