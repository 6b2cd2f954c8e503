"""Baselines: which results are expected on one driver, and the verdict on a test's tries."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness.store.records import Finding, TestRecord, TestStatus, Unchecked
from harness.suites.baselines.entries import Expectation, Rule, read_expectations, read_rules
from harness.suites.baselines.excuses import Excuse, read_excuses, unexcused, with_findings
from harness.suites.baselines.files import FOLDER, KINDS, OF_RULES, file_name, owners, read_files
from harness.suites.baselines.gist import describes
from harness.suites.pictures.blame import excuses_pictures, failed_by_pictures
from harness.suites.session import Tries

TRIES = 2
KNOWN_FLAKE_TRIES = 4


class Baseline(Struct, frozen=True):
    """What applies on one driver. A line fits a test by its name or by `suite/name`."""

    fails_files: tuple[dict[str, Expectation], ...]  # the most specific first
    skips: tuple[Rule, ...]
    flakes: tuple[Rule, ...]
    expected_skips: tuple[Rule, ...] | None  # None without such a file: then any test may skip
    excuses: tuple[Excuse, ...] = ()

    @property
    def fails(self) -> dict[str, Expectation]:
        return {name: line for file in reversed(self.fails_files) for name, line in file.items()}

    def skipped(self, suite: str, name: str) -> str | None:
        """The line that keeps this test from running."""
        return _search(self.skips, suite, name)

    def lines_about(self, test: TestRecord) -> Iterator[Expectation]:
        """The first one stands: that of the most specific file, and there the one that names the suite."""
        names = (f"{test.suite}/{test.name}", test.name)
        return (file[name] for file in self.fails_files for name in names if name in file)

    def expectation(self, test: TestRecord) -> Expectation | None:
        """The line that expects the test to fail."""
        line = next(self.lines_about(test), None)
        return line if line and line.status != "Pass" else None

    def may_skip(self, test: TestRecord) -> bool:
        return not self._needs_a_line(test) or bool(_search(self.expected_skips or (), test.suite, test.name))

    def _needs_a_line(self, skipped: TestRecord) -> bool:
        """A case that is too large for a profile skips with a finding, and it is the finding that needs an excuse."""
        return self.expected_skips is not None and all(each.check != "limits" for each in skipped.findings)

    def foreseen(self, test: TestRecord) -> TestStatus:
        """What a failure will count as, if its message and its further tries are as expected."""
        if self.expectation(test):
            return "ExpectedFail"
        return "KnownFlake" if self.may_flake(test) else test.status

    def may_flake(self, test: TestRecord) -> bool:
        return bool(_search(self.flakes, test.suite, test.name))

    def wants_another_try(self, tries: Tries) -> bool:
        # NoDispatch is no matter of luck: a second chance would let a test that sometimes falls back pass.
        if any(test.status == "NoDispatch" for test in tries) or self.judge(tries).green:
            return False
        return len(tries) < (KNOWN_FLAKE_TRIES if self._flake_line(tries) else TRIES)

    def verdict(self, tries: Tries) -> TestRecord:
        return with_findings(self.judge(tries), tries, self.excuses)

    def unexcused(self, tries: Tries) -> list[Finding | Unchecked]:
        """What no findings file has a line for."""
        return unexcused(tries, self.excuses)

    def judge(self, tries: Tries) -> TestRecord:
        """By its own results, a test is as expected only if every try is. Where tries differ in that, it is a flake."""
        first = self._compare(tries[0])
        # A later process that died before it came to this test says nothing of it.
        counted = (tries[0], *(test for test in tries[1:] if test.status != "Missing" or not first.green))
        compared = [first, *map(self._compare, counted[1:])]
        judged = first if all(test.green for test in compared) else self._unexpected(counted, compared)
        if len(tries) == 1 and judged.status == tries[0].status:
            return judged
        files = tuple(dict.fromkeys(path for test in tries for path in test.artifacts))
        return replace(judged, tries=tuple(test.status for test in tries), artifacts=files)

    def _unexpected(self, tries: Tries, compared: list[TestRecord]) -> TestRecord:
        number, red = next((number, test) for number, test in enumerate(compared, 1) if not test.green)
        listed = self._flake_line(tries)
        passing = [test for test in tries if test.passed]
        expected = [test for test in compared if test.green and test.status != "Skip"]
        if not (expected or (listed and passing)):
            if listed and len(tries) > 1:
                return _with(red, red.status, f"{listed} lists it as a flake, but none of {len(tries)} tries passed")
            return red
        if fell_back := next((test for test in tries if test.status == "NoDispatch"), None):
            return fell_back
        proof = (passing or expected)[0]
        when = "at first" if number == 1 else f"on try {number}"
        flake = _with(red, "KnownFlake" if listed else "Flake", f"{red.status} {when}")
        flake = replace(flake, dispatches=proof.dispatches, draws=proof.draws, traces=proof.traces)
        return replace(flake, shaders=proof.shaders, device=proof.device, excused_by=listed)

    def _flake_line(self, tries: Tries) -> str | None:
        """It excuses no unexpected skip, which is how a test falls silent."""
        if any(test.status == "Skip" and not self.may_skip(test) for test in tries):
            return None
        return _search(self.flakes, tries[0].suite, tries[0].name)

    def _compare(self, test: TestRecord) -> TestRecord:
        if test.status == "NoDispatch":
            return test
        if line := self.expectation(test):
            if test.green:
                return _with(test, "UnexpectedImprovement", f"{test.status}, where {line.place} expects {line.status}")
            if test.status != line.status:
                return _with(test, test.status, f"{line.place} expects {line.status}")
            if failed_by_pictures(test):
                if not excuses_pictures(line.message, test):
                    return _with(test, test.status, f"{line.place} expects another failure than that of these pictures")
            elif not describes(line.message, test):
                return _with(test, test.status, f'{line.place} expects a message with "{line.message}"')
            return replace(test, status="ExpectedFail", excused_by=line.place)
        if test.status != "Skip" or not self._needs_a_line(test):
            return test
        if place := _search(self.expected_skips or (), test.suite, test.name):
            return replace(test, excused_by=place)
        return _with(test, "Fail", "it skipped, and no expected-skips file lists it")


NO_BASELINE = Baseline((), (), (), None)


def _with(test: TestRecord, status: TestStatus, remark: str) -> TestRecord:
    return replace(test, status=status, message=f"{remark}\n{test.message}".strip())


def _search(rules: tuple[Rule, ...], suite: str, name: str) -> str | None:
    """Only a pattern with a slash sees the suite's name, or `kernel` would fit every test of the suite `kernels`."""
    for rule in rules:
        if rule.pattern.search(name) or ("/" in rule.pattern.pattern and rule.pattern.search(f"{suite}/{name}")):
            return rule.place
    return None


def load_baseline(folder: Path, driver: str | None, configuration: str = "") -> Baseline:
    """`folder` is the recipe's."""
    return baseline_of(folder, read_files(folder, driver, configuration), driver, configuration)


def baseline_of(folder: Path, texts: Mapping[str, str], driver: str | None, configuration: str) -> Baseline:
    """The baseline that files with these names and texts make. `folder` only gives errors their place."""
    names = {kind: [file_name(owner, kind) for owner in owners(driver, configuration)] for kind in KINDS}
    files = {kind: [(folder / FOLDER / name, texts[name]) for name in names[kind] if name in texts] for kind in KINDS}
    rules = {kind: tuple(rule for file in files[kind] for rule in read_rules(*file)) for kind in OF_RULES}
    return Baseline(
        tuple(read_expectations(*file) for file in reversed(files["fails"])),
        rules["skips"],
        rules["flakes"],
        rules["expected-skips"] if files["expected-skips"] else None,
        tuple(excuse for file in files["findings"] for excuse in read_excuses(*file)),
    )
