"""What changed in a port's tests and shader coverage between two runs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from harness.logs.findings import Finding, Severity
from harness.runs.compare.earlier import Earlier
from harness.runs.wording import count, first_line
from harness.store.records import FLAKY_STATUSES, PortRecord, ShaderCoverage, TestRecord, TestStatus
from harness.text import some

_WORKS, _PROVES_NOTHING, _RED = range(3)
_Standing = Literal["", "flaky", "old"]  # what its history adds to a change of a test's status


class _Result(NamedTuple):
    status: TestStatus
    rank: int


def _result(port: PortRecord, test: TestRecord) -> _Result:
    if not port.accepts(test):
        return _Result(test.status, _RED)
    return _Result(test.status, _PROVES_NOTHING if test.status in ("Skip", "ExpectedFail") else _WORKS)


def _severity(old: _Result | None, new: _Result | None) -> Severity:
    if old is None or new is None:
        return "regression" if (new and new.rank == _RED) or (old and old.status != "Skip") else "change"
    if new.rank > old.rank or (old.status, new.status) == ("ExpectedFail", "Skip"):
        return "regression"
    return "improvement" if new.rank == _WORKS < old.rank else "change"


def _standing(port: PortRecord, was: TestRecord | None, now: TestRecord, earlier: Earlier) -> _Standing:
    red = not port.accepts(now)
    if was is None:
        return "old" if red and earlier.failed_before(port, now) else ""
    if red:
        return "flaky" if earlier.flaked(port, now) else ""
    return "flaky" if now.status != "Skip" and earlier.may_be_luck(port, was, now) else ""


def _detail(test: TestRecord, history: str, *, with_message: bool) -> str:
    message = first_line(test.message) if with_message else ""
    return f"{test.suite}/{test.name}" + (f" ({history})" if history else "") + (f": {message}" if message else "")


def compare_tests(old: PortRecord, new: PortRecord, earlier: Earlier, *, same_selection: bool) -> Iterator[Finding]:
    """A finding for each driver and pair of statuses. A test that the new run was not asked for has not vanished."""
    before = {(test.suite, test.name, test.driver): test for test in old.tests}
    groups: dict[tuple[str, _Result | None, _Result | None, _Standing], list[TestRecord]] = defaultdict(list)
    for test in new.tests:
        twin = before.pop((test.suite, test.name, test.driver), None)
        if twin is None or twin.status != test.status:
            standing = _standing(new, twin, test, earlier)
            groups[test.driver or "", _result(old, twin) if twin else None, _result(new, test), standing].append(test)
    for test in before.values():
        groups[test.driver or "", _result(old, test), None, ""].append(test)

    # New failures come before tests that only stopped running.
    for key in sorted(groups, key=lambda key: (-(key[2].rank if key[2] else _PROVES_NOTHING), key[3])):
        (driver, _, _, standing), results, tests = key, key[1:3], groups[key]
        was, now = (result and result.status for result in results)
        severity, where = _severity(*results), f" on {driver}" if driver else ""
        if now is None and not same_selection:
            severity, summary = (
                "change",
                f"{count(len(tests), 'test')}{where} not selected in the new run, {was} before",
            )
        elif now is None:
            summary = f"{count(len(tests), 'test')}{where} vanished, {was} before"
        elif standing == "old":
            severity, summary = (
                "change",
                f"{count(len(tests), 'old failure')}{where} that the old run did not try: {now}",
            )
        elif standing == "flaky":
            severity = "change" if severity == "improvement" else severity
            summary = f"{count(len(tests), 'flaky test')}{where}: {was} -> {now}"
        elif was is None:
            summary = f"{count(len(tests), 'new test')}{where}: {now}"
        else:
            summary = f"{count(len(tests), 'test')}{where}: {was} -> {now}"
        details = sorted(
            _detail(test, earlier.words(new, test) if standing else "", with_message=now not in (None, "Pass"))
            for test in tests
        )
        yield Finding("test", severity, summary, details=tuple(details))


def suspect_shaders(old: PortRecord | None, new: PortRecord, changed: Collection[str]) -> list[str]:
    """Lines that name the shaders behind newly failed tests.

    They are those whose SPIR-V changed, or else those that no passing test runs: helpers, which every test
    runs, fall out that way.
    """
    was_red = {(test.suite, test.name, test.driver) for test in old.unexpected} if old else set()
    failed = [test for test in new.unexpected if (test.suite, test.name, test.driver) not in was_red]
    uses = Counter(shader for test in failed for shader in test.shaders)
    drivers = {test.driver for test in failed}
    cleared = {shader for test in new.tests if test.green and test.driver in drivers for shader in test.shaders}
    edited = [(shader, "its SPIR-V changed") for shader, _ in uses.most_common() if shader in changed]
    alone = [(shader, "no passing test does") for shader, _ in uses.most_common() if shader not in cleared]
    return [
        f"shader {shader}: {uses[shader]:,} of the {count(len(failed), 'test')} that went red ran it, and {why}"
        for shader, why in (edited or alone)[:3]
    ]


def tests_of_shaders(port: PortRecord, errors: Sequence[str]) -> list[str]:
    """Lines that name the tests which ran a shader that the error lines speak of."""
    named = {word.partition(":")[0].rpartition("/")[2] for line in errors for word in line.split()}
    users = defaultdict(set)
    for test in port.tests:
        for shader in test.shaders:
            if shader.rpartition("/")[2] in named:
                users[shader].add(f"{test.suite}/{test.name}")
    return [f"shader {shader} was tested by {some(sorted(tests))}" for shader, tests in sorted(users.items())]


def _compiled_by(driver: str) -> str:
    return f"compiled by {driver}"


def _run_on(driver: str) -> str:
    return f"run on {driver}"


def _reach(shader: ShaderCoverage) -> set[str]:
    steps = {*map(_compiled_by, shader.driver_compiled), *map(_run_on, shader.dispatched)}
    return steps | ({"valid"} if shader.compiled and shader.valid else set())


def _left_to_flakes(old: PortRecord, new: PortRecord) -> dict[str, set[str]]:
    """For each shader, the steps that a test which is now a flake had shown. That test's own finding says it all."""
    flaky = {(test.suite, test.name, test.driver) for test in new.tests if test.status in FLAKY_STATUSES}
    compiling = {suite.name for suite in old.suites if suite.proof == "compile"}
    steps: dict[str, set[str]] = defaultdict(set)
    for test in old.tests if flaky else ():
        if not test.driver or (test.suite, test.name, test.driver) not in flaky:
            continue
        for source in test.shaders:
            steps[source].add(_run_on(test.driver))
        for shader in old.coverage if test.suite in compiling else ():
            if f"{test.name}.".startswith(f"{PurePosixPath(shader.source).stem}."):
                steps[shader.source].add(_compiled_by(test.driver))
    return steps


def compare_coverage(old: PortRecord, new: PortRecord, *, same_selection: bool) -> Iterator[Finding]:
    before = {shader.source: _reach(shader) for shader in old.coverage}
    after = {shader.source: _reach(shader) for shader in new.coverage}
    lost, won = defaultdict(list), defaultdict(list)
    flaky = _left_to_flakes(old, new)
    for source in sorted(before.keys() & after.keys()):
        for step in before[source] - after[source] - flaky[source]:
            lost[step].append(source)
        for step in after[source] - before[source]:
            won[step].append(source)
    for step, sources in sorted(lost.items()):
        summary = f"{count(len(sources), 'shader')} no longer {step}"
        if same_selection:
            yield Finding("coverage", "regression", summary, details=tuple(sources))
        else:
            yield Finding("coverage", "change", f"{summary}, with other tests selected", details=tuple(sources))
    for step, sources in sorted(won.items()):
        yield Finding("coverage", "improvement", f"{count(len(sources), 'more shader')} {step}", details=tuple(sources))
    if gone := sorted(before.keys() - after.keys()):
        # A shader that upstream removed is no loss; a port that stopped measuring is.
        severity: Severity = "regression" if not after and same_selection else "change"
        yield Finding("coverage", severity, f"{count(len(gone), 'shader')} no longer listed", details=tuple(gone))
    untried = [s.source for s in new.coverage if s.source not in before and not s.dispatched]
    if untried and before:
        summary = f"{count(len(untried), 'new shader')} that no test runs"
        yield Finding("coverage", "change", summary, details=tuple(untried))
