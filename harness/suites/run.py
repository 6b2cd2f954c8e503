"""Runs a port's suites on its drivers, or reuses their green results."""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from msgspec import structs

from harness.engines.protocol import Job
from harness.guest.runner.messages import SuiteError
from harness.jail.drivers import Driver, choose_drivers
from harness.recipe.canonical import recipe_digest
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.store.records import DriverRecord, Record, SuiteRecord, TestRecord
from harness.suites import coverage, vulkan_tools
from harness.suites.baseline import load_baseline
from harness.suites.bench import Bench, runnable
from harness.suites.choose import by_shard, keywords_for
from harness.suites.execute import Executor, run_setup
from harness.suites.kernel_cases import load_cases
from harness.suites.keys import driver_inputs, port_inputs, suite_key
from harness.suites.lines import label, result_lines, tally
from harness.suites.runners import RUNNERS, is_listed, is_single
from harness.suites.session import Results, Selection, Session
from harness.suites.shader_names import ShaderNames
from harness.suites.trial import Trial, wanted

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
    return Bench(session).job(Suite(name="shell"), choose_drivers([driver])[0] if driver else None, tree)


def run_suites(session: Session) -> Results:
    recipe, selection = session.port.recipe, session.selection
    if not recipe.tests:
        return Results()
    bench = Bench(session)
    inputs = port_inputs(bench)
    shaders = functools.cache(lambda: ShaderNames(session.manifest, session.modules))
    outcomes = [outcome for suite in _chosen(session) for outcome in _run_suite(bench, suite, inputs, shaders)]
    tests = tuple(test for outcome in outcomes for test in outcome.tests)
    suites = tuple(outcome.suite for outcome in outcomes)
    drivers = {outcome.driver.name: outcome.driver for outcome in outcomes if outcome.driver}
    errors = [
        f"suite {label(suite.name, suite.driver)}: {suite.error.splitlines()[0]}" for suite in suites if suite.error
    ]
    if selection.keywords and not selection.shard and not tests and not errors:
        errors.append(f"no test matches -k {' or '.join(selection.keywords)}")
    if not bench.drivers and any(suite.needs_vulkan for suite in recipe.tests):
        errors.append("a suite needs Vulkan, and the recipe's list of drivers is empty")
    covered = coverage.shader_coverage(session.manifest, suites, tests)
    if covered:
        session.log(f"===>  Shader coverage: {coverage.describe(covered)}")
    errors += filter(None, [coverage.floor_fault(covered, recipe, selection)])
    for driver in bench.drivers:
        inputs |= driver_inputs(bench, driver) if driver.name in drivers else {}
    return Results(
        tests=tests,
        suites=suites,
        drivers=tuple(drivers.values()),
        coverage=covered,
        inputs=inputs | {f"suite {suite.name}": recipe_digest(suite) for suite in recipe.tests},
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


def _run_suite(
    bench: Bench, suite: Suite, inputs: dict[str, str], shaders: Callable[[], ShaderNames]
) -> Iterator[_Outcome]:
    session, cache = bench.session, bench.session.jail.cache
    with ExitStack() as stack:
        tree = _lazy_tree(bench, suite, stack)
        for driver in bench.drivers if suite.needs_vulkan else [None]:
            name = driver.name if driver else None
            title = label(suite.name, name)
            if name in suite.drivers:
                session.log(f"===>  Suite {title} is left out: {suite.drivers[name]}")
                record = SuiteRecord(name=suite.name, runner=suite.runner, driver=name, skipped=suite.drivers[name])
                yield _Outcome(run=session.run_id, suite=record)
                continue
            session.log(f"===>  Running suite {title}")
            key, updating = suite_key(bench, inputs, suite, driver), session.selection.update_baseline
            outcome = cache.load(_KIND, key, _Outcome) if session.reuse and not updating else None
            if outcome and outcome.green:
                session.log(f"=>> These results are those of run {outcome.run}")
                outcome = structs.replace(outcome, suite=structs.replace(outcome.suite, from_run=outcome.run))
            else:
                outcome = _try(bench, suite, driver, tree, shaders())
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


def _lazy_tree(bench: Bench, suite: Suite, stack: ExitStack) -> Callable[[], Path | None]:
    """The suite's copy of the build tree, made and set up when the first driver needs it."""
    session = bench.session
    made: list[Path | SuiteError] = []

    def tree() -> Path | None:
        if not (RUNNERS[suite.runner].build_tree or suite.setup or suite.workdir):
            return None
        if not made:
            folder = stack.enter_context(session.jail.cache.scratch()) / "tree"
            session.copy_tree(folder)
            made.append(folder)
            try:
                if suite.setup:
                    session.progress(f"{suite.name}: setup")
                    run_setup(session, suite, bench.setup_job(suite, folder))
            except SuiteError as error:
                made[0] = error
        if isinstance(made[0], SuiteError):
            raise made[0]
        return made[0]

    return tree


def _try(
    bench: Bench, suite: Suite, driver: Driver | None, tree: Callable[[], Path | None], shaders: ShaderNames
) -> _Outcome:
    session, started = bench.session, time.monotonic()
    identity = bench.record(driver) if driver else None
    name = driver.name if driver else None
    tests: list[TestRecord] = []
    error = None
    with session.jail.cache.scratch() as scratch:
        try:
            job = bench.job(suite, driver, tree())
            if RUNNERS[suite.runner].own_program:
                cases = vulkan_tools.case_mounts(suite, session.port, session.manifest, scratch / "cases")
                job = structs.replace(
                    job, mounts=(*job.mounts, *cases, *vulkan_tools.vulkan_mounts(session.jail, job.root))
                )
            executor = Executor(session, runnable(suite), job, scratch, label(suite.name, name))
            tests = Trial(session, suite, identity, executor, shaders, scratch).run()
        except SuiteError as failure:
            error = str(failure).strip()
    record = SuiteRecord(
        name=suite.name,
        runner=suite.runner,
        driver=name,
        proof=_proof(suite, tests),
        seconds=round(time.monotonic() - started, 3),
        error=error,
    )
    return _Outcome(run=session.run_id, suite=record, driver=identity, tests=tuple(tests))


def _proof(suite: Suite, tests: list[TestRecord]) -> Literal["test", "process", "compile", "none"]:
    if not suite.needs_vulkan:
        return "none"
    if RUNNERS[suite.runner].compiles:
        return "compile"
    return "process" if any(test.dispatches is None for test in tests) else "test"
