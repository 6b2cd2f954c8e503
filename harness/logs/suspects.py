"""Choose the cause of a failure among the errors of one step.

Builds survive many errors, and print many more after the one that counts. So the choice is made around the point at
which a tool first gave up: it falls on the first error of the best rank in the run of errors that leads there.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from harness.logs.causes import Sign, hint_for, suspicious
from harness.logs.model import Cause
from harness.logs.scan import BEHIND, Line

_GAP = {"strong": 150, "medium": 40}  # errors further apart than this many lines are separate affairs
_NOTES = 2000  # lines that a C++ compiler may print between two errors
_TEST_OUTPUT = 30  # how far from a test's verdict its reason may stand
_CONTEXT_BEFORE, _CONTEXT_AFTER, _CONTEXT_WIDTH = 4, 6, 1000


@dataclass(frozen=True)
class Suspect:
    kind: str
    position: int
    number: int
    text: str
    before: list[str]
    after: list[str]

    @classmethod
    def at(cls, line: Line, kind: str) -> "Suspect":
        return cls(
            kind, line.position, line.number, line.text, line.before(_CONTEXT_BEFORE), line.after(_CONTEXT_AFTER)
        )

    def as_cause(self, phase: str | None) -> Cause:
        before, after = ([text[:_CONTEXT_WIDTH] for text in side] for side in (self.before, self.after))
        context = (*before, self.text, *after)
        return Cause(self.kind, phase, self.number, self.text, context, len(before), hint_for(self.kind))


class _Run(NamedTuple):
    first: Suspect
    end: int
    last_kind: str


@dataclass
class _Errors:
    """What is kept of the errors on one side of the point where a tool gave up; it does not grow with the log."""

    first: dict[str, Suspect] = field(default_factory=dict)  # by rank
    latest: dict[str, _Run] = field(default_factory=dict)

    def add(self, rank: str, kind: str, line: Line) -> None:
        if rank not in self.first:
            self.first[rank] = Suspect.at(line, kind)
        if rank in _GAP:
            compiling = rank in self.latest and kind == self.latest[rank].last_kind == "compiler-error"
            first = self.near(rank, line.position, _NOTES if compiling else None) or Suspect.at(line, kind)
            self.latest[rank] = _Run(first, line.position, kind)

    def near(self, rank: str, position: int, gap: int | None = None) -> Suspect | None:
        run = self.latest.get(rank)
        return run.first if run and position - run.end <= (gap or _GAP[rank]) else None


def _earliest(*suspects: Suspect | None) -> Suspect | None:
    return min(filter(None, suspects), key=lambda suspect: suspect.position, default=None)


class Suspects:
    def __init__(self, start: int = 0) -> None:
        self._start = start
        self._before, self._after = _Errors(), _Errors()
        self._decisive: Suspect | None = None
        self._reason: Suspect | None = None  # why the first failed test failed
        self._last_words: Suspect | None = None
        self._excused = False  # indented lines are the output of a test that is not the first to fail
        self._moved_on = False  # another test has started since the first failed
        self.closed_at: int | None = None
        self.gave_up_at: int | None = None  # where more than a single run of a compiler did
        self.last_closing: int | None = None

    def offer(self, kind: str, sign: Sign, line: Line) -> None:
        self._reopen(line.position)
        errors = self._before if self.closed_at is None else self._after
        if sign.rank == "decisive":
            self._decisive = self._decisive or Suspect.at(line, kind)
        elif sign.under:
            above = errors.first.get(sign.rank)
            if above and sign.under in above.text and line.position - above.position <= 3:
                errors.first[sign.rank] = Suspect.at(line, kind)
        elif sign.rank != "closing":
            self._look_for_reason(errors, kind, sign, line)
            errors.add(sign.rank, kind, line)
        if sign.closes or sign.rank == "closing":
            self.close(line, local=sign.local)

    def _reopen(self, position: int) -> None:
        """A compiler gave up, but nothing that ran it did: that was a probe, and the build has gone on."""
        if self.last_closing is not None and not self.gave_up and position - self.last_closing > _GAP["strong"]:
            latest = self._after.latest or {
                rank: run._replace(last_kind="") for rank, run in self._before.latest.items()
            }
            self._before, self._after = _Errors(self._after.first | self._before.first, latest), _Errors()
            self.closed_at = self.last_closing = None

    @property
    def gave_up(self) -> bool:
        return self.gave_up_at is not None

    @property
    def failed_test(self) -> Suspect | None:
        return self._before.first.get("verdict") or self._after.first.get("verdict")

    @property
    def survivable(self) -> bool:
        """Whether there are errors, and nothing yet says that they failed the build."""
        return bool(self._before.first or self.closed_at is not None) and not self.gave_up and not self.failed_test

    def output_follows(self, line: Line, *, passed: bool) -> None:
        """A test's result, with its output indented below it. Only that of the first failed test tells the cause."""
        verdict = self.failed_test
        if verdict and verdict.position == line.position and not self.gave_up:
            self._before, self._after = _Errors({"verdict": verdict}), _Errors()
            self._reason = self.closed_at = self.last_closing = None
            self._excused = False
        else:
            self._excused = passed or verdict is not None

    def next_test(self) -> None:
        self._moved_on = self.failed_test is not None

    def output_ends(self) -> None:
        self._excused = False

    def excuses(self, line: Line) -> bool:
        return self._excused and line.text.startswith("    ")

    def _look_for_reason(self, errors: _Errors, kind: str, sign: Sign, line: Line) -> None:
        verdict = self.failed_test
        if self._reason:
            return
        if verdict is None:
            if sign.rank == "verdict":
                self._reason = errors.near("strong", line.position, _TEST_OUTPUT)
        elif sign.rank != "verdict":
            close = line.position - verdict.position <= _TEST_OUTPUT and not self._moved_on
            if sign.rank == "lasting" or (close and sign.rank == "strong"):
                self._reason = Suspect.at(line, kind)
            elif close and kind == "exception":
                self._reason = replace(Suspect.at(line, kind), kind=verdict.kind)

    def close(self, line: Line, *, local: bool = False) -> None:
        """A tool gave up at this line."""
        if not local and self.gave_up_at is None:
            self.gave_up_at = line.position
        # ninja says that a command failed before it prints the command's output.
        if self.closed_at is None or self.last_closing == self._start:
            self._last_words = self._suspicious_above(line)
        if self.closed_at is None:
            self.closed_at = line.position
        self.last_closing = line.position

    def _suspicious_above(self, line: Line) -> Suspect | None:
        """The first of the last lines that speak of trouble."""
        found = None
        for above in line.backwards(BEHIND):
            if above.position <= self._start or (found and found.position - above.position > 3):
                break
            if above.position < line.position and suspicious(above.text):
                found = above
        return Suspect.at(found, "error") if found else None

    def _test(self, errors: _Errors) -> Suspect | None:
        verdict = errors.first.get("verdict")
        return verdict and (self._reason or verdict)

    def convincing(self, end: int) -> Suspect | None:
        """An error that would fail a build by itself, if the step ends at this position."""
        self._reopen(end)
        before, after = self._before, self._after
        closed = end if self.closed_at is None else self.closed_at
        strong = None if "verdict" in before.first else before.near("strong", closed)
        found = _earliest(before.first.get("lasting"), strong, self._test(before))
        if self._decisive and (found is None or self.closed_at is None):
            return self._decisive
        following = _earliest(after.first.get("lasting"), after.first.get("strong"), self._test(after))
        if following and following.position - closed > _GAP["medium"] and before.near("medium", closed):
            following = None
        return found or following

    def likely(self, end: int, gap: int | None = None) -> Suspect | None:
        self._reopen(end)
        closed = end if self.closed_at is None else self.closed_at
        return self.convincing(end) or self._before.near("medium", closed, gap) or self._after.first.get("medium")

    def best(self, last: Line) -> Suspect | None:
        """The cause, given that the step failed and ends at this line."""
        self._reopen(last.position)
        closed = last.position if self.closed_at is None else self.closed_at
        return (
            self.likely(last.position)
            or self._before.near("strong", closed, _NOTES)
            or (self._suspicious_above(last) if self.closed_at is None else self._last_words)
            or self._before.near("medium", closed, 200)
        )
