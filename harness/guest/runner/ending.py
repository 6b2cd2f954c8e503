"""What the end of a process means for its tests. Whatever their results do not explain is a failure."""

import signal
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..protocol.tests import FAILED, Result, Status
from ..protocol.witness import InstanceMade
from .excerpt import joined
from .tracker import Tracker

SKIP_CODE = 77  # as in Automake and Meson
_MISUSE = "invalid use of Vulkan"


def ending(code: int | None, timeout: float) -> tuple[Status, str]:
    """What an exit status says. None is the time limit; a shell reports its child's signal as 128 and the number."""
    if code is None:
        return "Timeout", f"no result after {timeout:g} s"
    number = -code if code < 0 else code - 128
    if 0 < number < signal.SIGRTMIN and number in set(signal.Signals):
        return "Crash", f"killed by {signal.Signals(number).name}"
    return ("Fail", f"exit status {code}") if code else ("Pass", "")


@dataclass(frozen=True, kw_only=True)
class Rules:
    suite: str
    timeout: float
    failure_codes: Collection[int] = (1,)  # the exit statuses that say no more than that a test failed
    codes_are_the_recipes: bool = True
    by_exit: bool = False  # a process that reports nothing is one test, and its exit status is the result
    whole_process: bool = False  # each result carries the evidence of all


@dataclass(frozen=True, kw_only=True)
class Report:
    results: list[Result]
    left: list[str]  # given, but not reached: they need another process
    unexplained: Result | None  # what went wrong outside any test. It bears the suite's name
    symptoms: frozenset[int | str | None]  # by which two processes are known to have gone wrong alike


def conclude(tracker: Tracker, code: int | None, names: Sequence[str], rules: Rules) -> Report:
    """`names` are the tests that the process was given: none, if it chose its own."""
    status, reason = ending(code, rules.timeout)
    results, interrupted = tracker.results, tracker.open
    reported = {result.name for result in results}
    left = [name for name in names if name not in reported and name != interrupted]
    explained = code == 0 or (code in rules.failure_codes and any(result.status in FAILED for result in results))
    unexplained = None
    if interrupted:
        tracker.close(interrupted, *(("Missing", "ended with no result") if code == 0 else (status, reason)))
        if not names and interrupted != rules.suite:  # or a baseline for that test would hide that the rest never ran
            remark = f"the process ended during {interrupted}, so any later test did not run"
            unexplained = Result(name=rules.suite, status="Missing", reason=remark)
    elif rules.by_exit and not results:
        tracker.close(left.pop() if left else rules.suite, *(("Skip", "") if code == SKIP_CODE else (status, reason)))
    elif explained:
        gone = left if code == 0 or len(left) == len(names) else []  # else it may have stopped at the failure
        output = str(tracker.span.output)
        for name in dict.fromkeys([*gone, *tracker.awaited]):
            results.append(Result(name=name, status="Missing", reason="no result", output=output))
        left = [name for name in left if name not in gone and name not in tracker.awaited]
    elif left and (len(names) == 1 or (results and not results[-1].marked and not tracker.dialect.in_files)):
        tracker.close(left.pop(0), status, reason)  # a program that announces no test was in the next one
    else:
        unexplained = Result(name=rules.suite, status=status, reason=reason)
    tracker.leave_span()
    symptoms: set[int | str | None] = set() if explained else {code}
    if tracker.outside.misuses:
        symptoms.add(_MISUSE)
        if len(results) > 1 and all(result.marked for result in results) and not rules.whole_process:
            unexplained = unexplained or Result(
                name=rules.suite,
                status="Fail",
                reason=_MISUSE,
                misuses_outside=tuple(tracker.outside.misuses),
                seen_outside=tracker.outside.seen,
            )
    if unexplained:
        advise = rules.codes_are_the_recipes and not explained and not interrupted
        output = joined(tracker.trailing(), _advice(tracker, code) if advise else "")
        unexplained = replace(unexplained, output=output, exit_code=code, of_process=True, last=tracker.whole.last)
        unexplained = unexplained if results else replace(unexplained, seen=tracker.whole.seen)
    results = [_with_evidence(result, tracker, code, rules) for result in results]
    return Report(results=results, left=left, unexplained=unexplained, symptoms=frozenset(symptoms))


def _advice(tracker: Tracker, code: int | None) -> str:
    if 0 < (code or 0) < 126 and any(result.status in FAILED for result in tracker.results):
        return f"If that status says only that a test failed, add `failure_codes: {code}` to the suite."
    return ""


def _with_evidence(result: Result, tracker: Tracker, code: int | None, rules: Rules) -> Result:
    only = len(tracker.results) == 1
    own = result.seen if result.marked and not only else None
    pictures = result.pictures
    if rules.whole_process or not result.marked:
        result = tracker.whole.as_evidence(result, marked=only and not rules.whole_process)
    elif only:
        result = replace(result, misuses=tuple(tracker.whole.misuses), seen=tracker.whole.seen)
    if (
        own
    ):  # a finding or a picture stays with the test during which it was made, even where the proof is the process's
        seen = replace(result.seen, found=own.found, not_checked=own.not_checked)
        result = replace(result, seen=seen, pictures=pictures, seen_outside=tracker.outside.seen)
    validated = tracker.instances == {InstanceMade(validated=True)}
    layers, result = tuple(sorted(tracker.layers)), replace(result, ran_outside=tuple(tracker.ran_outside))
    return replace(result, loaded=bool(tracker.instances), validated=validated, layers=layers, exit_code=code)


def blame(report: Report, name: str) -> list[Result]:
    """The results, with what is unexplained laid on one test.

    If that test has failed by itself, a baseline may excuse it, so the suite bears the blame.
    """
    assert report.unexplained
    fault = report.unexplained
    own = next((result for result in report.results if result.name == name), None)
    others = [result for result in report.results if result is not own]
    if own is None:
        return [*others, replace(fault, name=name, of_process=False, misuses_outside=())]
    if own.status in FAILED:
        return [*report.results, replace(fault, reason=f"{fault.reason}, after the result of {name}")]
    output = joined(own.reason, own.output, fault.output)
    own = replace(own, status=fault.status, reason=f"{fault.reason}, outside the test", output=output)
    return [*others, replace(own, last=fault.last, snapshots=fault.snapshots, backtrace=fault.backtrace)]


def unlisted_results(report: Report) -> list[Result]:
    return [*report.results, *filter(None, [report.unexplained])]
