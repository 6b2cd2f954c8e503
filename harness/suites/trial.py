"""One suite on one driver: list, choose, run, retry and judge."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import structs

from harness.guest.runner.messages import Result, SuiteError
from harness.recipe.schema import Suite
from harness.store.records import DriverRecord, TestRecord, TestStatus
from harness.suites.artifacts import keep_artifacts
from harness.suites.baseline import load_baseline
from harness.suites.baseline_update import Attempts, update_baseline
from harness.suites.choose import by_keywords, by_shard, keywords_for, matches
from harness.suites.execute import Executor
from harness.suites.proof import weigh
from harness.suites.runners import is_listed, is_single
from harness.suites.session import Session
from harness.suites.shader_names import ShaderNames

# Of two results under one name, the later in this order stands.
_SEVERITY = ("Skip", "Pass", "Warn", "ExpectedFail", "NoDispatch", "Missing", "Fail", "Timeout", "Crash")


def wanted(session: Session, suite: Suite, names: list[str]) -> list[str]:
    """The names that the tier and -k select."""
    selection = session.selection
    tier = [name for name in names if selection.full or not matches(name, suite.full)]
    return by_keywords(suite.name, tier, keywords_for(suite, session.port.recipe.tests, selection.keywords))


class Trial:
    def __init__(
        self,
        session: Session,
        suite: Suite,
        driver: DriverRecord | None,
        executor: Executor,
        shaders: ShaderNames,
        scratch: Path,
    ) -> None:
        self._session, self._suite, self._driver = session, suite, driver
        self._executor, self._shaders, self._scratch = executor, shaders, scratch
        self._driver_name = driver.name if driver else None
        self._baseline = load_baseline(session.port.folder, self._driver_name)
        self._artifacts: dict[str, str] = {}
        self._cases: set[str] = set()

    def run(self) -> list[TestRecord]:
        first, names = self._listed() if is_listed(self._suite) else self._unlisted()
        ran = {name: first.get(name) or self._missing(name) for name in names if not self._skipped(name)}
        # NoDispatch is no matter of luck: a second chance would let a test that sometimes falls back pass.
        again = [
            name for name, test in ran.items() if not self._baseline.judge(test).green and test.status != "NoDispatch"
        ]
        second = self._retry(again)
        # A process that got further the second time reports tests that the first never reached.
        late = [name for name in self._unforeseen(second) if name not in first and name not in names]
        late = [name for name in late if name != self._suite.name or not second[name].green]
        attempts: list[Attempts] = [(test, second.get(name)) for name, test in ran.items()]
        attempts += [(second[name], None) for name in late if not self._skipped(name)]
        names += late
        if self._session.selection.update_baseline:
            for file in update_baseline(self._session.port.folder, self._driver_name, attempts):
                self._session.log(f"===>  Updated baselines/{file}")
            self._baseline = load_baseline(self._session.port.folder, self._driver_name)
        judged = {pair[0].name: self._with_artifacts(self._baseline.judge(*pair)) for pair in attempts}
        return [judged.get(name) or self._record(name, "Skip", f"listed in {self._skipped(name)}") for name in names]

    def _listed(self) -> tuple[dict[str, TestRecord], list[str]]:
        cases = self._executor.cases()
        if not cases:
            raise SuiteError("it found no test")
        self._cases = set(cases)
        names = by_shard(self._suite.name, wanted(self._session, self._suite, cases), self._session.selection.shard)
        to_run = [name for name in names if not self._skipped(name)]
        results = self._weigh(self._executor.run(to_run)) if to_run else {}
        return results, [*names, *self._unforeseen(results)]

    def _unlisted(self) -> tuple[dict[str, TestRecord], list[str]]:
        own = self._suite.name
        if is_single(self._suite) and self._skipped(own):
            return {}, [own]
        results = self._weigh(self._executor.run(None))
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
            return self._weigh(self._executor.run(known, alone=True)) if known else {}
        results = self._weigh(self._executor.run(None, alone=True)) if names else {}
        if results and all(self._baseline.judge(test).green for test in results.values()):
            results.setdefault(self._suite.name, self._record(self._suite.name, "Pass", ""))  # the process ended well
        return results

    def _weigh(self, results: Iterable[Result]) -> dict[str, TestRecord]:
        tests: dict[str, TestRecord] = {}
        for result in results:
            test = weigh(result, self._suite, self._driver, self._shaders, validate=self._session.selection.validate)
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
