"""What changed in a port's tests and shader coverage between two runs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from harness.logs.findings import Finding, Severity
from harness.runs.wording import count, first_line, some
from harness.store.records import GREEN_STATUSES, PortRecord, ShaderCoverage, TestRecord, TestStatus

_PASSED = frozenset({"Pass", "Warn", "Flake", "KnownFlake"})


def _rank(status: TestStatus) -> int:
    """0 proves that the code works, 1 is green but proves nothing, 2 fails the run."""
    return 0 if status in _PASSED else 1 if status in GREEN_STATUSES else 2


def _severity(old: TestStatus | None, new: TestStatus | None) -> Severity:
    if old is None or new is None:
        return "regression" if (new and _rank(new) == 2) or (old and old != "Skip") else "change"
    if _rank(new) > _rank(old) or (old, new) == ("ExpectedFail", "Skip"):
        return "regression"
    return "improvement" if _rank(new) == 0 < _rank(old) else "change"


def _detail(test: TestRecord, *, with_message: bool) -> str:
    message = first_line(test.message) if with_message else ""
    return f"{test.suite}/{test.name}" + (f": {message}" if message else "")


def compare_tests(old: PortRecord, new: PortRecord, *, same_selection: bool) -> Iterator[Finding]:
    """A finding for each driver and pair of statuses. A test that the new run was not asked for has not vanished."""
    before = {(test.suite, test.name, test.driver): test for test in old.tests}
    groups: dict[tuple[str, TestStatus | None, TestStatus | None], list[TestRecord]] = defaultdict(list)
    for test in new.tests:
        earlier = before.pop((test.suite, test.name, test.driver), None)
        if earlier is None or earlier.status != test.status:
            groups[test.driver or "", earlier.status if earlier else None, test.status].append(test)
    for test in before.values():
        groups[test.driver or "", test.status, None].append(test)

    # New failures come before tests that only stopped running.
    for (driver, was, now), tests in sorted(groups.items(), key=lambda item: -_rank(item[0][2] or "Skip")):
        severity, where = _severity(was, now), f" on {driver}" if driver else ""
        if now is None and not same_selection:
            severity, summary = (
                "change",
                f"{count(len(tests), 'test')}{where} not selected in the new run, {was} before",
            )
        elif now is None:
            summary = f"{count(len(tests), 'test')}{where} vanished, {was} before"
        elif was is None:
            summary = f"{count(len(tests), 'new test')}{where}: {now}"
        else:
            summary = f"{count(len(tests), 'test')}{where}: {was} -> {now}"
        details = sorted(_detail(test, with_message=now not in (None, "Pass")) for test in tests)
        yield Finding("test", severity, summary, details=tuple(details))


def suspect_shaders(old: PortRecord | None, new: PortRecord, changed: Collection[str]) -> list[str]:
    """Lines that name the shaders behind newly failed tests.

    They are those whose SPIR-V changed, or else those that no passing test dispatches: helpers, which every test
    dispatches, fall out that way.
    """
    was_red = {(test.suite, test.name, test.driver) for test in old.tests if not test.green} if old else set()
    failed = [test for test in new.tests if not test.green and (test.suite, test.name, test.driver) not in was_red]
    uses = Counter(shader for test in failed for shader in test.shaders)
    drivers = {test.driver for test in failed}
    cleared = {shader for test in new.tests if test.green and test.driver in drivers for shader in test.shaders}
    edited = [(shader, "its SPIR-V changed") for shader, _ in uses.most_common() if shader in changed]
    alone = [(shader, "no passing test does") for shader, _ in uses.most_common() if shader not in cleared]
    return [
        f"shader {shader}: {uses[shader]:,} of the {count(len(failed), 'new failure')} dispatch it, and {why}"
        for shader, why in (edited or alone)[:3]
    ]


def tests_of_shaders(port: PortRecord, errors: Sequence[str]) -> list[str]:
    """Lines that name the tests which dispatched a shader that the error lines speak of."""
    named = {word.partition(":")[0].rpartition("/")[2] for line in errors for word in line.split()}
    users = defaultdict(set)
    for test in port.tests:
        for shader in test.shaders:
            if shader.rpartition("/")[2] in named:
                users[shader].add(f"{test.suite}/{test.name}")
    return [f"shader {shader} was tested by {some(sorted(tests))}" for shader, tests in sorted(users.items())]


def _reach(shader: ShaderCoverage) -> set[str]:
    steps = {f"compiled by {driver}" for driver in shader.driver_compiled}
    steps |= {f"dispatched on {driver}" for driver in shader.dispatched}
    return steps | ({"valid"} if shader.compiled and shader.valid else set())


def compare_coverage(old: PortRecord, new: PortRecord, *, same_selection: bool) -> Iterator[Finding]:
    before = {shader.source: _reach(shader) for shader in old.coverage}
    after = {shader.source: _reach(shader) for shader in new.coverage}
    lost, won = defaultdict(list), defaultdict(list)
    for source in sorted(before.keys() & after.keys()):
        for step in before[source] - after[source]:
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
        summary = f"{count(len(untried), 'new shader')} that no test dispatches"
        yield Finding("coverage", "change", summary, details=tuple(untried))
