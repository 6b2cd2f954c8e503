"""Decides whether a smaller case may take the place of the present one."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from harness.runs.shrink.case import Case, Program
from harness.runs.shrink.modules import LONG_LOOP, counting_turns
from harness.runs.shrink.replay import Ran, Replayer
from harness.runs.shrink.search import Shown

_PATIENCE = 5  # a step may take so many times as long as the slowest replay so far, and 3 seconds at least
_FIRST_CHECK_SECONDS = 30.0

Findings = dict[tuple[str, str], str]  # by the check and the variable, as in a baseline: the message


class OutOfTime(Exception):
    pass


class Judge:
    """`best` is the smallest case so far. For a crash, `good` is a driver on which a case must run to its end."""

    def __init__(self, first: Shown, bad: Replayer, good: Replayer | None, seconds: float, hang: float) -> None:
        self.first = self.best = first
        self._bad, self._good, self._hang = bad, good, hang
        self._checker: Replayer | None = None
        self._slowest = 0.0
        self.deadline = time.monotonic() + seconds
        self.allowed: Findings = {}  # those of the original
        self.unchecked: dict[str, str] = {}  # for each check that does not work on the original, why
        self.tried = self.kept = 0
        self.refused = Counter[str]()  # the steps that kept the failure and brought in a finding, by its check

    @property
    def checks(self) -> bool:
        return self._checker is not None

    def find_checker(self, candidates: Iterable[Replayer]) -> None:
        """One on which the case runs to its end under the checks; else one that had a finding before it stopped."""
        for checker in candidates:
            runs = self._checked(checker, self.best.case, min(_FIRST_CHECK_SECONDS, self._left()))
            whole = all(ran.how.end == "finished" for ran in runs)
            if whole or (not self._checker and _findings(runs)):
                self._checker, self.allowed = checker, _findings(runs)
                self.unchecked = {each.check: each.reason for ran in runs for each in ran.how.not_checked}
            if whole:
                return

    def accepts(self, case: Case, *, same_output: bool = False) -> bool:
        """`same_output` is for a step that leaves the good build's program out of it.

        Then the bad side must give what it gave before. Any other output differs from the good build's too, even that
        of an empty shader. With two drivers it has no effect, since both run what the step has made.
        """
        self._left()
        self.tried += 1
        same_output = same_output and self.first.between_builds
        if not (shown := self._shows(case, same_output=same_output)):
            return False
        if self._checker:
            runs = self._checked(self._checker, replace(case, reference=None) if same_output else case, self._limit())
            new = {check for check, _ in _findings(runs).keys() - self.allowed.keys()}
            new |= {each.check for ran in runs for each in ran.how.not_checked} - self.unchecked.keys()
            self.refused.update(new)
            if new or any(ran.how.end not in ("finished", self.first.how.end) for ran in runs):
                return False
        program, best = case.program, self.best.case.program
        # spirv-reduce may go through a longer module on its way to a shorter one.
        if program.instructions <= best.instructions or program.interface.local_size != best.interface.local_size:
            self.best, self.kept = shown, self.kept + 1
        return True

    def simplify_reference(self, reference: Program) -> None:
        """Takes another program for the good build's, if that gives the very same output."""
        case = replace(self.best.case, reference=reference)
        if self._timed(self._good or self._bad, case.of_good_side, self._limit()).after == self.best.expected:
            self.best = replace(self.best, case=case)

    def _shows(self, case: Case, *, same_output: bool) -> Shown | None:
        first, best = self.first, self.best
        if not case.used or (first.difference and first.difference.name not in case.used):
            return None
        bad = self._timed(self._bad, case, self._hang if first.how.end == "hung" else self._limit())
        if (bad.how.end, bad.how.message) != (first.how.end, first.how.message):
            return None
        if not first.difference:
            fine = not self._good or self._timed(self._good, case, self._limit()).how.end == "finished"
            return replace(best, case=case) if fine else None
        if not same_output:
            expected = self._timed(self._good or self._bad, case.of_good_side, self._limit()).after
        elif all(best.got[name].startswith(data) for name, data in bad.after.items()):
            expected = {name: best.expected[name][: len(data)] for name, data in bad.after.items()}
        else:
            return None
        if not expected or not (difference := first.difference.still(case, bad.after, expected)):
            return None
        return replace(best, case=case, got=bad.after, expected=expected, difference=difference)

    def _checked(self, checker: Replayer, case: Case, seconds: float) -> list[Ran]:
        programs = (each for each in (case.program, case.reference) if each)
        counting = (replace(each, code=counting_turns(each.module).to_bytes()) for each in programs)
        return [self._timed(checker, Case(program, case.held), seconds) for program in counting]

    def _timed(self, side: Replayer, case: Case, seconds: float) -> Ran:
        started, ran = time.monotonic(), side.run(case, seconds)
        if ran.how.end != "hung":
            self._slowest = max(self._slowest, time.monotonic() - started)
        return ran

    def _limit(self) -> float:
        return min(max(3, _PATIENCE * self._slowest), self._left() + 1)

    def _left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return left


def _findings(runs: Iterable[Ran]) -> Findings:
    found: Findings = {}
    for how in (ran.how for ran in runs):
        for each in how.found:
            looping = each.function == LONG_LOOP
            found.setdefault((LONG_LOOP, "") if looping else (each.check, each.variable or ""), each.message)
        found |= {("bounds", line.partition(":")[0]): line for line in how.trespasses}
    return found
