"""One suite on one driver: list, choose, run, retry and judge."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from harness.guest.runner.messages import Result, SuiteError
from harness.recipe.schema import Suite
from harness.store.records import DriverRecord, TestRecord, TestStatus
from harness.suites.baselines.read import Baseline
from harness.suites.choose import by_keywords, by_shard, keywords_for, matches
from harness.suites.judging.proof import check_proof
from harness.suites.judging.shader_names import ShaderNames
from harness.suites.runners.table import is_listed, is_single
from harness.suites.running.artifacts import keep_artifacts
from harness.suites.running.execute import Executor
from harness.suites.session import Session, Tries

# Of two results under one name, the later in this order stands.
_SEVERITY = ("Skip", "Pass", "Warn", "ExpectedFail", "NoDispatch", "Missing", "Fail", "Timeout", "Crash")


def wanted(session: Session, suite: Suite, names: list[str]) -> list[str]:
    """The names that the tier and -k select."""
    selection = session.selection
    tier = [name for name in names if selection.full or not matches(name, suite.full)]
    return by_keywords(suite.name, tier, keywords_for(suite, session.port.recipe.tests, selection.keywords))


class Attempted(NamedTuple):
    """What one suite gave on one driver."""

    tries: dict[str, Tries]  # by name, in order; none for a test that a baseline keeps from running
    listed: tuple[str, ...]  # all that the suite listed, chosen or not; empty where it cannot list


class SuiteAttempts:
    def __init__(
        self,
        session: Session,
        suite: Suite,
        driver: DriverRecord | None,
        executor: Executor,
        shaders: ShaderNames,
        scratch: Path,
        baseline: Baseline,
    ) -> None:
        self._session, self._suite, self._driver = session, suite, driver
        self._executor, self._shaders, self._scratch = executor, shaders, scratch
        self._driver_name = driver.name if driver else None
        self._baseline = baseline
        self._artifacts: dict[str, str] = {}
        self._cases: set[str] = set()

    def run(self) -> Attempted:
        first, names = self._listed() if is_listed(self._suite) else self._unlisted()
        ran = {name: first.get(name) or self._missing(name) for name in names if not self._skipped(name)}
        second = self._retry([name for name, test in ran.items() if self._baseline.wants_another_try((test,))])
        # A process that got further the second time reports tests that the first never reached.
        late = [name for name in self._unforeseen(second) if name not in first and name not in names]
        late = [name for name in late if name != self._suite.name or not second[name].green]
        tries: dict[str, Tries] = {name: (self._with_artifacts(test),) for name, test in ran.items()}
        for name in (name for name in second if name in ran or (name in late and not self._skipped(name))):
            tries[name] = (*tries.get(name, ()), second[name])
        return Attempted({name: tries.get(name, ()) for name in (*names, *late)}, tuple(sorted(self._cases)))

    def _listed(self) -> tuple[dict[str, TestRecord], list[str]]:
        cases = self._executor.cases()
        if not cases:
            raise SuiteError("it found no test")
        self._cases = set(cases)
        names = by_shard(self._suite.name, wanted(self._session, self._suite, cases), self._session.selection.shard)
        to_run = [name for name in names if not self._skipped(name)]
        results = self._checked(self._executor.run(to_run)) if to_run else {}
        return results, [*names, *self._unforeseen(results)]

    def _unlisted(self) -> tuple[dict[str, TestRecord], list[str]]:
        own = self._suite.name
        if is_single(self._suite) and self._skipped(own):
            return {}, [own]
        results = self._checked(self._executor.run(None))
        if not results:
            raise SuiteError("it found no test")
        return results, self._unforeseen(results)

    def _unforeseen(self, results: dict[str, TestRecord]) -> list[str]:
        """Those of the results that count, though no listing named them."""
        if is_listed(self._suite):
            return sorted(results.keys() - self._cases)
        # The suite's own name stands for the process, whose failure concerns whichever tests were asked for.
        own = self._suite.name
        chosen = {own, *(results if is_single(self._suite) else wanted(self._session, self._suite, list(results)))}
        return [name for name in results if name in chosen]

    def _retry(self, names: list[str]) -> dict[str, TestRecord]:
        if is_listed(self._suite):
            # A script may well succeed on a name that it never listed, by doing nothing.
            known = [name for name in names if name in self._cases]
            return self._checked(self._executor.run(known, alone=True)) if known else {}
        results = self._checked(self._executor.run(None, alone=True)) if names else {}
        if results and all(self._baseline.judge((test,)).green for test in results.values()):
            results.setdefault(self._suite.name, self._record(self._suite.name, "Pass", ""))  # the process ended well
        return results

    def _checked(self, results: Iterable[Result]) -> dict[str, TestRecord]:
        tests: dict[str, TestRecord] = {}
        for result in results:
            test = check_proof(
                result, self._suite, self._driver, self._shaders, validate=self._session.selection.validate
            )
            earlier = tests.get(test.name)
            if earlier is None or _SEVERITY.index(test.status) > _SEVERITY.index(earlier.status):
                tests[test.name] = test
                if not test.green:  # a retry runs alone, so its folder holds this test's files and no other's
                    self._artifacts[test.name] = result.artifacts
        return tests

    def _with_artifacts(self, test: TestRecord) -> TestRecord:
        if test.green:
            return test
        kept = keep_artifacts(self._session, test, self._scratch, self._artifacts.get(test.name, ""))
        return structs.replace(test, artifacts=kept)

    def _skipped(self, name: str) -> str | None:
        return self._baseline.skipped(self._suite.name, name)

    def _missing(self, name: str) -> TestRecord:
        return self._record(name, "Missing", "no result")

    def _record(self, name: str, status: TestStatus, message: str) -> TestRecord:
        return TestRecord(suite=self._suite.name, name=name, driver=self._driver_name, status=status, message=message)
