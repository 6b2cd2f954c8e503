"""Reads what the tracer noted. A file of the build tree is named from the tree's top, any other by its whole path."""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness.phases.tracing import SCRIPT

_MOST_BYTES = 1 << 30
_TOOLS = ("make", "ninja")


class Afresh(Exception):
    """Only a fresh build is sure to be right. The text says why, and follows the word "since"."""


class Step(NamedTuple):
    """One command of make or ninja."""

    reads: frozenset[str] = frozenset()  # but for what it had written itself by then
    links: frozenset[str] = frozenset()  # shared libraries, of which a linker takes only the symbols
    writes: frozenset[str] = frozenset()


class Notes(NamedTuple):
    steps: list[Step]
    script: Step  # all that neither make nor ninja started
    make: Step
    ninja: Step
    failures: list[set[str]]  # for each process that ended badly, what it had read
    has_tool: bool  # whether make or ninja ran
    handed: frozenset[str] = frozenset()  # what the steps read that start a make or a ninja of their own

    @property
    def everything(self) -> Step:
        steps = (*self.steps, self.script, self.make, self.ninja)
        return Step(*(frozenset[str]().union(*part) for part in zip(*steps, strict=True)))


def in_tree(name: str) -> bool:
    return not name.startswith("/")


def shown(name: str) -> str:
    return os.fsencode(name.removeprefix("src/")).decode(errors="backslashreplace")


def read_notes(log: Path, work: str) -> Notes:
    """`work` is the tree's path in the job."""
    steps: defaultdict[str, dict[str, set[str]]] = defaultdict(lambda: {"R": set(), "L": set(), "W": set()})
    by_process: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    failures, starters = [], set()
    for kind, step, process, path in _records(log):
        name, files = sys.intern(path.removeprefix(work + "/")), steps[step]
        if kind == "F":
            failures.append(by_process[step, process])
        elif kind == "B":
            starters.add(path)
        elif kind == "W":
            files[kind].add(name)
        elif name not in files["W"]:
            files[kind].add(name)
            by_process[step, process].add(name)
    # A temporary file counts only where it leads from one step to another.
    users = Counter(name for files in steps.values() for name in set[str]().union(*files.values()))
    own = {name for name, count in users.items() if count == 1 and name.startswith("/tmp/")}
    found = {step: Step(*(frozenset(part - own) for part in files.values())) for step, files in steps.items()}
    script, make, ninja = (found.pop(step, Step()) for step in (SCRIPT, *_TOOLS))
    handed = frozenset(name for step in starters & found.keys() for name in found[step].reads)
    distinct = [step for step in dict.fromkeys(found.values()) if any(step)]
    return Notes(distinct, script, make, ninja, failures, bool(starters), handed)


def _records(log: Path) -> Iterator[list[str]]:
    """Recipe code can write the file, or put anything in its place."""
    if log.is_symlink() or not log.is_file() or log.stat().st_size > _MOST_BYTES:
        raise Afresh("the notes of what the build read are missing, or too large")
    with log.open("rb") as file:
        rest = b""
        while piece := file.read(1 << 20):
            *whole, rest = (rest[-8192:] + piece).split(b"\0")
            for record in whole:
                words = os.fsdecode(record).split(" ", 3)
                if len(words) != 4 or words[0] not in ("B", "R", "L", "W", "F"):
                    raise Afresh("the notes of what the build read are damaged")
                yield words
