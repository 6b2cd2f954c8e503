"""Follows one process's output, and tells what became of each test that it was given."""

import re
import signal
import time
from collections import Counter, deque
from dataclasses import replace

from .dialects import Dialect
from .messages import FAILED, Result, Status, Use

SKIP_CODE = 77  # as in Automake and Meson
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ERROR_HEADING = re.compile(r"Validation Error:.*MessageID = \w+$")  # what is wrong follows on the next line
_HEAD, _TAIL, _WIDTH, _VALIDATION_ERRORS = 20, 40, 1000, 3


class Excerpt:
    """The first and the last lines of an output of any size."""

    def __init__(self) -> None:
        self._head: list[str] = []
        self._tail: deque[str] = deque(maxlen=_TAIL)
        self._count = 0

    def add(self, line: str) -> None:
        (self._head if self._count < _HEAD else self._tail).append(line[:_WIDTH])
        self._count += 1

    def __str__(self) -> str:
        lost = self._count - _HEAD - _TAIL
        return "\n".join([*self._head, *([f"[{lost} lines left out]"] if lost > 0 else []), *self._tail]).strip("\n")


def ending(code: int | None, timeout: float) -> tuple[Status, str]:
    """What an exit status says. None is the time limit; a shell reports its child's signal as 128 and the number."""
    if code is None:
        return "Timeout", f"no result after {timeout:g} s"
    number = -code if code < 0 else code - 128
    if 0 < number < signal.SIGRTMIN and number in set(signal.Signals):
        return "Crash", f"killed by {signal.Signals(number).name}"
    return ("Fail", f"exit status {code}") if code else ("Pass", "")


class Tracker:
    def __init__(self, dialect: Dialect, timeout: float) -> None:
        self.results: list[Result] = []
        self.since = time.monotonic()  # the last start or result
        self.doubtful = False  # something went wrong between or after the tests, so any of them may be the cause
        self._dialect = dialect
        self._timeout = timeout
        self._open: str | None = None  # empty after a start that gives no name
        self._output = Excerpt()
        self._uses: Counter[tuple[str, ...]] = Counter()
        self._all_uses: Counter[tuple[str, ...]] = Counter()
        self._instances: set[str] = set()
        self._validation: list[str] = []
        self._all_validation: list[str] = []
        self._explains = False

    def witness(self, record: str) -> None:
        match record.split("\t"):
            case ["loaded", how]:
                self._instances.add(how)
            case ["dispatch", count, *module] if count.isdecimal() and len(module) == 4:
                self._uses[tuple(module)] += int(count)
                self._all_uses[tuple(module)] += int(count)

    def line(self, line: str) -> None:
        line = _ESCAPES.sub("", line).rstrip()
        dialect = self._dialect
        start = dialect.start.search(line) if dialect.start else None
        name = (start.groupdict().get("name") or "").strip() if start else ""
        if name:
            self._start(name)
        if ended := dialect.result.search(line):
            self._end(ended.groupdict())
        elif not start:
            self._text(line)
        if start and not name and self._open is None:
            self._start("")

    def _text(self, line: str) -> None:
        explains, self._explains = self._explains, _ERROR_HEADING.search(line) is not None
        if "Validation Error:" in line:
            self.doubtful |= self._open is None and bool(self.results)
            for errors in (self._validation, self._all_validation):
                if len(errors) < _VALIDATION_ERRORS:
                    errors.append(line[line.index("Validation Error:") :][:_WIDTH])
        elif explains:
            for errors in (self._validation, self._all_validation):
                if errors and "\n" not in errors[-1]:
                    errors[-1] += f"\n{line[:_WIDTH]}"
        if not self._dialect.text:
            self._output.add(line)
        elif own := self._dialect.text.search(line):
            self._output.add(own["text"])

    def _start(self, name: str) -> None:
        if self._open:
            self._close(self._open, "Missing", f"no result before {name} started")
        self._open, self._output, self.since = name, Excerpt(), time.monotonic()
        self._uses.clear()

    def _end(self, groups: dict[str, str | None]) -> None:
        if name := (groups.get("name") or self._open or "").strip():
            if self._open and self._open != name:  # tests overlap, so the marks say nothing of whose a dispatch is
                self._open = None
            reason = " ".join((groups.get("message") or "").replace("***", " ").split())
            self._close(name, self._dialect.status(groups.get("status") or ""), reason)

    def _close(self, name: str, status: Status, reason: str) -> None:
        now = time.monotonic()
        self.results.append(
            Result(
                name=name,
                status=status,
                seconds=now - self.since,
                reason=reason,
                output=str(self._output),
                marked=self._open is not None,
                uses=_uses(self._uses),
                validation=tuple(self._validation),
            )
        )
        self._open, self._output, self._validation, self.since = None, Excerpt(), [], now
        self._uses.clear()

    def finish(self, code: int | None, names: list[str], *, by_exit: bool) -> tuple[list[Result], list[str]]:
        """The results, and those of `names` that need another process.

        Under `by_exit`, a process that reports nothing is one test, and its exit status is the result.
        """
        status, reason = ending(code, self._timeout)
        reported = {result.name for result in self.results}
        left = [name for name in names if name not in reported and name != self._open]
        explained = status == "Fail" and any(result.status in FAILED for result in self.results)
        if self._open:
            self._close(self._open, *(("Missing", "ended with no result") if code == 0 else (status, reason)))
        elif by_exit and not self.results:
            self._close(left.pop(), *(("Skip", "") if code == SKIP_CODE else (status, reason)))
        elif code == 0:
            output = str(self._output)
            self.results += [Result(name=name, status="Missing", reason="no result", output=output) for name in left]
            left = []
        elif explained:
            left = left if len(left) < len(names) or len(left) > 1 else []
        elif left and (self.results or len(left) == 1):
            self.doubtful |= any(result.marked for result in self.results)  # it would have announced the next
            self._close(left.pop(0), status, reason)
        elif not left:
            self._blame_last(status, reason)
        return self._with_evidence(), left

    def finish_unlisted(self, code: int | None, suite: str, *, by_exit: bool) -> list[Result]:
        """As `finish`, for a process that chose its own tests. An unexplained end bears the suite's name."""
        silent, last = by_exit and not self.results, self._open
        results = self.finish(code, [suite] if code != 0 or silent else [], by_exit=by_exit)[0]
        if last and last != suite:  # or a baseline for that one test would hide that the rest never ran
            reason = f"the process ended during {last}, so any later test did not run"
            results.append(Result(name=suite, status="Missing", reason=reason))
        return results

    def _blame_last(self, status: Status, reason: str) -> None:
        last, self.doubtful = self.results[-1], True
        output = f"{last.output}\n{self._output}".strip("\n")
        self.results[-1] = replace(last, status=status, reason=f"{reason}, after its result", output=output)

    def _with_evidence(self) -> list[Result]:
        results: list[Result] = []
        for result in self.results:
            result = replace(result, loaded=bool(self._instances), validated=self._instances == {"validated"})
            if not result.marked:
                whole = _uses(self._all_uses)
                alone = len(self.results) == 1
                result = replace(result, uses=whole, validation=tuple(self._all_validation), marked=alone)
            elif len(results) == len(self.results) - 1:  # errors of the teardown
                result = replace(result, validation=(*result.validation, *self._validation))
            results.append(result)
        return results


def _uses(counts: Counter[tuple[str, ...]]) -> tuple[Use, ...]:
    return tuple(Use(count, *module) for module, count in counts.items())
