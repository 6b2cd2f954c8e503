"""Read one log into its facts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from re import Match
from typing import NamedTuple

from harness.errors import InputError
from harness.logs import causes, facts, progress, results
from harness.logs.dialects.table import DIALECTS
from harness.logs.lines import Block, read_blocks
from harness.logs.model import Explanation, Phase
from harness.logs.reading import Action, Dialect, Reading
from harness.logs.scan import Line, Rule, Scanner
from harness.logs.source import display_name, read_chunks
from harness.logs.suspects import Suspect

MOST_FACTS = 50_000  # of each sort, so that memory is bounded however long the log is


class _Mark(NamedTuple):
    dialect: Dialect


class _Error(NamedTuple):
    kind: str
    sign: causes.Sign


class _Act(NamedTuple):
    action: Action
    dialect: Dialect | None = None
    is_fact: bool = False


_Meaning = _Mark | _Error | _Act


@dataclass
class Transcript:
    """All that a diff needs beyond the facts. Positions index `lines`."""

    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    facts: set[int] = field(default_factory=set)  # lines that are compared as facts
    errors: dict[int, str] = field(default_factory=dict)  # position -> rank


class Log(NamedTuple):
    facts: Explanation
    transcript: Transcript
    reading: Reading


@cache
def _scanner() -> Scanner[_Meaning]:
    # On one line, an error is noted before a dialect's rule can end the phase.
    rules: list[Rule[_Meaning]] = []
    rules += [Rule((word,), pattern, _Mark(dialect)) for dialect in DIALECTS for word, pattern in dialect.marks]
    rules += [Rule(sign.words, sign.pattern, _Error(kind.name, sign)) for kind in causes.kinds() for sign in kind.signs]
    for dialect in DIALECTS:
        rules += [Rule(rule.words, rule.pattern, _Act(rule.meaning, dialect)) for rule in dialect.rules]
    rules += [Rule(rule.words, rule.pattern, _Act(rule.meaning)) for rule in (*progress.rules, *facts.names)]
    rules += [Rule(rule.words, rule.pattern, _Act(rule.meaning, None, True)) for rule in (*facts.rules, *results.rules)]
    return Scanner(rules)


def _apply(log: Reading, line: Line, matches: list[tuple[_Meaning, Match[str]]], kept: Transcript | None) -> None:
    judged = False
    for meaning, match in matches:
        if isinstance(meaning, _Act):
            if meaning.dialect is None or meaning.dialect is log.dialect:
                meaning.action(log, line, match)
                if kept and meaning.is_fact:
                    kept.facts.add(line.position)
        elif isinstance(meaning, _Mark):
            log.dialect = log.dialect or meaning.dialect
        elif not judged and meaning.sign.fits(line):
            judged = True
            innocent = causes.harmless(line.text) or causes.is_quoted_source(line) or log.suspects.excuses(line)
            if meaning.sign.rank != "faint" and not innocent:
                log.suspects.offer(meaning.kind, meaning.sign, line)
                if meaning.kind == "disk-full" and log.full_disk is None:
                    log.full_disk = Suspect.at(line, meaning.kind)
                if kept:
                    kept.errors[line.position] = meaning.sign.rank


def _watched(blocks: Iterable[Block], name: str, kept: Transcript | None) -> Iterator[Block]:
    empty = True
    for block in blocks:
        empty = empty and not any(block.lines)
        if kept:
            kept.lines += block.lines
            kept.numbers += block.numbers
        yield block
    if empty:
        raise InputError(f"{name}: is empty", "the build may not have started, or its output went elsewhere")


def _read(source: Path | str, log: Reading, kept: Transcript | None) -> Explanation:
    blocks = _watched(read_blocks(read_chunks(source, log.notes), log.notes), display_name(source), kept)
    for line, matches in _scanner().scan(blocks):
        _apply(log, line, matches, kept)
    outcome = progress.conclude(log, line)
    step, suspect = log.failure if log.failure and outcome == "fail" else (None, None)
    # Scripts stumble on through a full disk, and fail later of something that means little.
    if outcome == "fail" and log.full_disk and (suspect is None or suspect.kind in ("error", "missing-file")):
        suspect = log.full_disk
    return Explanation(
        dialect=log.dialect.name if log.dialect else "plain",
        package=log.package,
        origin=log.origin,
        outcome=outcome,
        seconds=log.seconds,
        lines=line.number,
        phases=tuple(Phase(step.name, step.status, step.seconds, step.number) for step in log.steps),
        dependencies=tuple(log.dependencies.values()),
        drivers=tuple(log.drivers.values()),
        checks=tuple(log.checks),
        spirv_modules=tuple(log.modules.values()),
        objects=log.objects,
        programs=tuple(log.programs),
        warnings=tuple(log.warnings.values()),
        installed=tuple(facts.staged_files(log)),
        package_sha256=log.package_sha256,
        tests=tuple(log.tests.values()),
        cause=suspect.as_cause(step.name if step else None) if suspect else None,
        notes=tuple(log.notes),
    )


def explain(source: Path | str) -> Explanation:
    """Read a file, an http(s) URL, or `-` for standard input, in one pass and bounded memory."""
    return _read(source, Reading(limit=MOST_FACTS), None)


def read_log(source: Path | str) -> Log:
    """As `explain`, but with every line and every fact kept."""
    reading, transcript = Reading(), Transcript()
    return Log(_read(source, reading, transcript), transcript, reading)
