"""Runs a port's suites on its drivers, or reuses their green results."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from msgspec import structs

from harness.engines.protocol import Job
from harness.jail.drivers import Driver, choose_drivers
from harness.recipe.canonical import recipe_digest
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.store.inputs import read_inputs
from harness.store.records import DriverRecord, Record, SuiteRecord, TestRecord
from harness.suites import coverage
from harness.suites.baselines.read import load_baseline
from harness.suites.baselines.update import update_baseline
from harness.suites.choose import by_shard, keywords_for
from harness.suites.keys import driver_inputs, port_inputs, suite_key
from harness.suites.lines import label, result_lines, tally
from harness.suites.runners.kernel_cases import load_cases
from harness.suites.runners.table import is_listed, is_single
from harness.suites.running.attempts import wanted
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.suite import SuiteRunner
from harness.suites.session import Results, Selection, Session

_KIND = "test-results"


class _Outcome(Record, frozen=True, kw_only=True):
    """One suite on one driver, as the cache keeps it."""

    format: int = 1
    run: str
    suite: SuiteRecord
    driver: DriverRecord | None = None
    tests: tuple[TestRecord, ...] = ()

    @property
    def green(self) -> bool:
        return self.suite.error is None and all(test.green for test in self.tests)


def check_suites(port: Port, selection: Selection) -> None:
    """Raise now, and not after the build, what is wrong with the drivers' names or the baselines."""
    for driver in (None, *choose_drivers([*selection.drivers, *port.recipe.drivers], selection.driver_files)):
        load_baseline(port.folder, driver.name if driver else None)
    for suite in port.recipe.tests:
        if suite.runner == "kernels":
            load_cases(port, suite)


def shell_job(session: Session, driver: str | None, tree: Path) -> Job:
    """The place where the tests run, with `tree` for the build tree."""
    return SuiteEnvironment(session).job(Suite(name="shell"), choose_drivers([driver])[0] if driver else None, tree)


def run_suites(session: Session) -> Results:
    recipe, selection = session.port.recipe, session.selection
    if not recipe.tests:
        return Results()
    environment = SuiteEnvironment(session)
    inputs = port_inputs(environment)
    outcomes = [outcome for suite in _chosen(session) for outcome in _run_suite(environment, suite, inputs)]
    tests = tuple(test for outcome in outcomes for test in outcome.tests)
    suites = tuple(outcome.suite for outcome in outcomes)
    drivers = {outcome.driver.name: outcome.driver for outcome in outcomes if outcome.driver}
    errors = [
        f"suite {label(suite.name, suite.driver)}: {suite.error.splitlines()[0]}" for suite in suites if suite.error
    ]
    if selection.keywords and not selection.shard and not tests and not errors:
        errors.append(f"no test matches -k {' or '.join(selection.keywords)}")
    if not environment.drivers and any(suite.needs_vulkan for suite in recipe.tests):
        errors.append("a suite needs Vulkan, and the recipe's list of drivers is empty")
    covered = coverage.shader_coverage(session.manifest, suites, tests)
    if covered:
        session.log(f"===>  Shader coverage: {coverage.describe(covered)}")
    errors += filter(None, [coverage.floor_fault(covered, recipe, selection)])
    for driver in environment.drivers:
        inputs |= driver_inputs(environment, driver) if driver.name in drivers else {}
    return Results(
        tests=tests,
        suites=suites,
        drivers=tuple(drivers.values()),
        coverage=covered,
        inputs=read_inputs(inputs | {f"suite {suite.name}": recipe_digest(suite) for suite in recipe.tests}),
        errors=tuple(errors),
    )


def _chosen(session: Session) -> list[Suite]:
    """The suites that may hold a selected test. One that cannot list its cases goes to one shard as a whole."""
    suites, selection = session.port.recipe.tests, session.selection
    chosen = []
    for suite in suites:
        keywords = keywords_for(suite, suites, selection.keywords)
        if selection.keywords and not keywords:
            continue
        if not is_single(suite) or wanted(session, suite, [suite.name]):
            chosen.append(suite)
    ours = by_shard(session.port.origin, [suite.name for suite in chosen if not is_listed(suite)], selection.shard)
    return [suite for suite in chosen if is_listed(suite) or suite.name in ours]


def _run_suite(environment: SuiteEnvironment, suite: Suite, inputs: dict[str, str]) -> Iterator[_Outcome]:
    session, cache = environment.session, environment.session.jail.cache
    with ExitStack() as stack:
        runner = SuiteRunner(environment, suite, stack)
        for driver in environment.drivers if suite.needs_vulkan else [None]:
            name = driver.name if driver else None
            title = label(suite.name, name)
            if name in suite.drivers:
                session.log(f"===>  Suite {title} is left out: {suite.drivers[name]}")
                record = SuiteRecord(name=suite.name, runner=suite.runner, driver=name, skipped=suite.drivers[name])
                yield _Outcome(run=session.run_id, suite=record)
                continue
            session.log(f"===>  Running suite {title}")
            key, updating = suite_key(environment, inputs, suite, driver), session.selection.update_baseline
            outcome = cache.load(_KIND, key, _Outcome) if session.reuse and not updating else None
            if outcome and outcome.green:
                session.log(f"=>> These results are those of run {outcome.run}")
                outcome = structs.replace(outcome, suite=structs.replace(outcome.suite, from_run=outcome.run))
            else:
                outcome = _judged(session, runner, driver)
                if not updating:  # a red outcome is kept too: it must displace an earlier green one
                    cache.save(_KIND, key, outcome)
            if outcome.driver:
                session.log(f"=> Driver {outcome.driver.name}: {outcome.driver.version}")
            if outcome.tests:
                session.log("\n".join(result_lines(outcome.tests)))
            verdict, *details = (outcome.suite.error or tally(outcome.tests)).split("\n")
            for line in details:
                session.log(f"    {line}")
            session.log(f"===>  Suite {title}: {verdict}")
            yield outcome


def _judged(session: Session, runner: SuiteRunner, driver: Driver | None) -> _Outcome:
    folder, name = session.port.folder, driver.name if driver else None
    baseline = load_baseline(folder, name)
    ran = runner.run(driver, baseline)
    if session.selection.update_baseline and not ran.suite.error:
        for file in update_baseline(folder, name, list(filter(None, ran.attempted.tries.values()))):
            session.log(f"===>  Updated baselines/{file}")
        baseline = load_baseline(folder, name)

    def left_out(test: str) -> TestRecord:
        message = f"listed in {baseline.skipped(ran.suite.name, test)}"
        return TestRecord(suite=ran.suite.name, name=test, driver=name, status="Skip", message=message)

    tests = tuple(baseline.judge(tries) if tries else left_out(test) for test, tries in ran.attempted.tries.items())
    return _Outcome(run=session.run_id, suite=ran.suite, driver=ran.driver, tests=tests)
