"""--update-baseline: the edits that make a run's results the expected ones. Nothing is written here.

Comments, and whatever a test that did not run may need, stay as they are.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.store.records import BaselineEdit, TestRecord
from harness.suites.baselines.edits import edited_texts
from harness.suites.baselines.entries import Expectation, expectation_line, rule_line
from harness.suites.baselines.excuses import line_for
from harness.suites.baselines.files import EVERY_DRIVER, FOLDER, file_name, owners, read_files
from harness.suites.baselines.gist import gist
from harness.suites.baselines.read import Baseline, baseline_of
from harness.suites.pictures.blame import failed_by_pictures
from harness.suites.redundant import read_redundant
from harness.suites.runners.table import is_single
from harness.suites.session import Selection, Tries

_NO_OTHER_SKIPS = "# Only the tests that an expected-skips file lists may skip."


class Observed(NamedTuple):
    """What one suite gave on one driver, if it ran to its end."""

    suite: str
    driver: str | None
    tries: Mapping[str, Tries]
    listed: Sequence[str] = ()


class Update(NamedTuple):
    edits: tuple[BaselineEdit, ...]
    baselines: dict[str | None, Baseline]  # for each driver, as they will be
    left: tuple[str, ...]  # why no line was written for some test


def plan_update(port: Port, selection: Selection, observed: Sequence[Observed]) -> Update:
    return _Planner(port, selection, observed).plan()


class _Planner:
    def __init__(self, port: Port, selection: Selection, observed: Sequence[Observed]) -> None:
        self._port, self._selection, self._observed = port, selection, observed
        # Suites without a driver come first: their files apply on every driver.
        self._drivers = sorted(dict.fromkeys(each.driver for each in observed), key=bool)
        self._texts = {
            name: text
            for driver in self._drivers
            for name, text in read_files(port.folder, driver, port.configuration).items()
        }
        self._removed: dict[str, list[str]] = defaultdict(list)
        self._added: dict[str, list[str]] = defaultdict(list)
        self._left: list[str] = []

    def plan(self) -> Update:
        for driver in self._drivers:
            tests = [tries for each in self._observed if each.driver == driver for tries in each.tries.values()]
            tests = list(filter(None, tests))
            self._plan_skips(driver, tests)
            self._plan_results(driver, tests)
        return Update(self._edits(), {driver: self._baseline(driver) for driver in self._drivers}, tuple(self._left))

    def _edits(self) -> tuple[BaselineEdit, ...]:
        return tuple(
            BaselineEdit(file=file, removed=tuple(self._removed[file]), added=tuple(sorted(self._added[file])))
            for file in sorted({*self._removed, *self._added})
            if self._removed[file] or self._added[file]
        )

    def _baseline(self, driver: str | None) -> Baseline:
        texts = edited_texts(self._texts, self._edits())
        return baseline_of(self._port.folder, texts, driver, self._port.configuration)

    def _file(self, driver: str | None, kind: str) -> str:
        return file_name(owners(driver, self._port.configuration)[-1], kind)

    def _plan_skips(self, driver: str | None, tests: Sequence[Tries]) -> None:
        baseline, file = self._baseline(driver), self._file(driver, "expected-skips")
        new = baseline.expected_skips is None
        if new and not self._saw_every_test(driver):  # the file would forbid the skips of all the others
            return
        if new:
            self._added[file].append(_NO_OTHER_SKIPS)
        present = set(map(str.strip, self._texts.get(file, "").split("\n")))
        for tries in tests:
            line = rule_line(_full_name(tries[0]))
            if tries[0].status == "Skip" and (new or not baseline.may_skip(tries[0])):
                self._added[file].append(line)
            elif line in present and all(test.status != "Skip" for test in tries):
                self._removed[file].append(line)

    def _plan_results(self, driver: str | None, tests: Sequence[Tries]) -> None:
        baseline, file = self._baseline(driver), self._file(driver, "fails")
        wanted: list[tuple[TestRecord, str | None]] = []  # with its new line; None if it no longer fails
        for tries in tests:
            first, judged = tries[0], baseline.judge(tries)
            found = baseline.unexcused(tries)
            if found and not baseline.verdict(tries).green:
                self._left.append(
                    f"{_full_name(first)} stays red, since only you can give a reason for this, "
                    f"in {FOLDER}/{file_name(EVERY_DRIVER, 'findings')}: {line_for(found[0])}"
                )
            if judged.green or any(test.status == "NoDispatch" for test in tries):
                continue
            if any(map(failed_by_pictures, tries)):
                continue  # only a golden image, or a line that the user wrote, makes a picture right
            if found and not all(test.green for test in tries):
                continue  # a line that expects the failure would excuse the finding with it
            if judged.status == "Flake":
                self._added[self._file(driver, "flakes")].append(rule_line(_full_name(first)))
            elif all(test.green for test in tries):
                wanted.append((first, None))
            elif line := _failure_line(tries):
                wanted.append((first, line))
            else:
                self._left.append(f"{_full_name(first)} fails differently each time, so no line was written for it")
        outdated = {(test.suite, test.name) for test, _ in wanted}
        for test, line in wanted:
            standing = None
            for old in baseline.lines_about(test):
                if old.file != file or self._others_may_need(old, test, driver, outdated):
                    standing = standing or old
                elif old.line not in self._removed[file]:
                    self._removed[file].append(old.line)
            if line or (standing and standing.status != "Pass"):
                self._added[file].append(line or expectation_line(_full_name(test), "Pass"))

    def _others_may_need(
        self, line: Expectation, test: TestRecord, driver: str | None, outdated: set[tuple[str, str]]
    ) -> bool:
        """A line that names no suite is also about the tests of that name in other suites."""
        if line.name == _full_name(test):
            return False
        for suite, on in self._readers(driver):
            names = self._all_names(suite, on)
            if (names is None or test.name in names) and not (on == driver and (suite.name, test.name) in outdated):
                return True
        return False

    def _readers(self, driver: str | None) -> Iterator[tuple[Suite, str | None]]:
        """The suites, each with a driver, to which the files of this driver apply. None stands for all of them."""
        every = dict.fromkeys((*self._port.recipe.drivers, *filter(None, self._drivers)))
        for suite in self._port.recipe.tests:
            if suite.needs_vulkan:
                yield from ((suite, on) for on in ([driver] if driver else every) if on not in suite.drivers)
            elif driver is None:
                yield suite, None

    def _all_names(self, suite: Suite, driver: str | None) -> Sequence[str] | None:
        """The names of all the suite's tests, if this run has shown them."""
        if is_single(suite):
            return (suite.name,)
        seen = self._seen(suite, driver)
        return (*seen.listed, *seen.tries) if seen and (seen.listed or self._chose_all(suite)) else None

    def _saw_every_test(self, driver: str | None) -> bool:
        return all(self._chose_all(suite) and self._seen(suite, on) for suite, on in self._readers(driver))

    def _seen(self, suite: Suite, driver: str | None) -> Observed | None:
        return next((each for each in self._observed if (each.suite, each.driver) == (suite.name, driver)), None)

    def _chose_all(self, suite: Suite) -> bool:
        selection = self._selection
        trimmed = any(name.startswith(f"{suite.name}/") for name in read_redundant(self._port.folder).names)
        return not selection.keywords and not selection.shard and (selection.full or not (suite.full or trimmed))


def _full_name(test: TestRecord) -> str:
    return f"{test.suite}/{test.name}"


def _failure_line(tries: Tries) -> str | None:
    first = tries[0]
    if len({test.status for test in tries}) > 1 or {"\n", "\r", "\0"} & set(first.name):
        return None
    text = gist(tries)
    return text and expectation_line(_full_name(first), first.status, text)
