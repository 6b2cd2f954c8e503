"""Runs a port's suites on its drivers, or reuses their green results, and judges them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.engines.protocol import Job
from harness.inputs.build import package_inputs
from harness.jail.drivers import Driver, choose_drivers
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.store.files import digest
from harness.store.inputs import Input
from harness.store.records import BaselineEdit, SuiteRecord, TestRecord
from harness.suites.baselines.read import NO_BASELINE, Baseline, load_baseline
from harness.suites.baselines.update import Observed, plan_update
from harness.suites.checks.setup import instrumented_folder
from harness.suites.choose import by_shard, keywords_for, matches
from harness.suites.line_coverage import Lines, executed, of_port, wants_lines
from harness.suites.lines import label, outcome_lines
from harness.suites.network import with_wanted_addresses
from harness.suites.pictures.asked import check_pictures
from harness.suites.pictures.update import plan_goldens
from harness.suites.reuse.keys import driver_input, port_inputs, recipe_inputs, suite_key
from harness.suites.reuse.outcomes import Outcome, keep, reusable
from harness.suites.runners.table import RUNNERS, is_listed, is_single
from harness.suites.running.attempts import wanted
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.suite import SuiteRunner
from harness.suites.session import Results, Selection, Session
from harness.suites.verdict.coverage import describe, describe_lines
from harness.suites.verdict.evidence import demand_evidence
from harness.suites.verdict.port import conclude


class _Part(NamedTuple):
    """One suite on one driver."""

    outcome: Outcome
    observed: Observed | None = None  # if it ran now, and to its end


def check_suites(port: Port, selection: Selection) -> None:
    """Raise now, and not after the build, what is wrong with the drivers' names or the baselines."""
    for driver in (None, *choose_drivers([*selection.drivers, *port.recipe.drivers], selection.driver_files)):
        load_baseline(port.folder, driver.name if driver else None, port.configuration)
    check_pictures(port)
    for suite in port.recipe.tests:
        if check := RUNNERS[suite.runner].check:
            check(port, suite)


def shell_job(session: Session, driver: str | None, tree: Path) -> Job:
    """The place where the tests run, with `tree` for the build tree."""
    return SuiteEnvironment(session).job(Suite(name="shell"), choose_drivers([driver])[0] if driver else None, tree)


def run_suites(session: Session) -> Results:
    """Under --update-baseline, the results are judged as if `baseline_edits` had been applied."""
    recipe, selection = session.port.recipe, session.selection
    if not recipe.tests:
        return Results()
    environment = SuiteEnvironment(session)
    foreign = environment.foreign.packages if environment.foreign else ()
    inputs = (*port_inputs(environment), *package_inputs("package", foreign))
    parts = [part for suite in _chosen(session) for part in _run_suite(environment, suite, inputs)]
    outcomes, edits = _updated(session, parts) if selection.update_baseline else ([part.outcome for part in parts], ())
    tests = [test for outcome in outcomes for test in outcome.tests]
    lines: Lines = ()
    if measured := wants_lines(recipe, selection):
        lines = of_port(session, (each.lines for each in outcomes), session.debug_modules(), environment.sources.read)
    results = conclude(recipe, selection, session.manifest, [outcome.suite for outcome in outcomes], tests, lines)
    if results.coverage:
        session.log(f"===>  Shader coverage: {describe(results.coverage)}")
    if measured:
        session.log(f"===>  Line coverage: {describe_lines(lines)}")
    drivers = {outcome.driver.name: outcome.driver for outcome in outcomes if outcome.driver}
    used = [driver_input(environment, driver) for driver in environment.drivers if driver.name in drivers]
    return replace(
        results,
        drivers=tuple(drivers.values()),
        inputs=(*inputs, *used, *recipe_inputs(recipe)),
        lines=lines,
        baseline_edits=edits,
    )


def _chosen(session: Session) -> list[Suite]:
    """The suites that -k may reach. One that cannot list its cases goes to one shard as a whole."""
    suites, selection = session.port.recipe.tests, session.selection
    chosen = [
        suite
        for suite in suites
        if not selection.keywords or (keywords_for(suite, suites, selection.keywords) and _may_run(session, suite))
    ]
    ours = by_shard(session.port.origin, [suite.name for suite in chosen if not is_listed(suite)], selection.shard)
    return [suite for suite in chosen if is_listed(suite) or suite.name in ours]


def _may_run(session: Session, suite: Suite) -> bool:
    return not is_single(suite) or bool(wanted(session, suite, [suite.name]))


def _run_suite(environment: SuiteEnvironment, suite: Suite, inputs: tuple[Input, ...]) -> Iterator[_Part]:
    session = environment.session
    with ExitStack() as stack:
        runner = SuiteRunner(environment, suite, stack)
        for driver in environment.drivers if suite.needs_vulkan else [None]:
            name = driver.name if driver else None
            blank = SuiteRecord(name=suite.name, runner=suite.runner, driver=name)
            if name in suite.drivers:
                session.log(f"===>  Suite {label(suite.name, name)} is left out: {suite.drivers[name]}")
                yield _Part(Outcome(run=session.run_id, suite=replace(blank, skipped=suite.drivers[name])))
                continue
            session.log(f"===>  Running suite {label(suite.name, name)}")
            if _may_run(session, suite):
                part = _obtain(environment, runner, suite, driver, suite_key(environment, inputs, suite, driver))
            else:
                part = _Part(Outcome(run=session.run_id, suite=blank))
            part = part._replace(
                outcome=replace(part.outcome, tests=with_wanted_addresses(session, part.outcome.tests))
            )
            if not session.selection.update_baseline:
                _log(session, part.outcome)
            yield part


def _obtain(environment: SuiteEnvironment, runner: SuiteRunner, suite: Suite, driver: Driver | None, key: str) -> _Part:
    session = environment.session
    port, selection, cache = session.port, session.selection, session.jail.cache
    if session.reuse and not (selection.update_baseline or selection.capture) and (outcome := reusable(cache, key)):
        session.log(f"=>> These results are those of run {outcome.run}")
        return _Part(outcome)
    name = driver.name if driver else None
    baseline = NO_BASELINE if selection.capture else load_baseline(port.folder, name, port.configuration)
    ran = runner.run(driver, baseline)
    observed = Observed(suite.name, name, ran.attempted.tries, ran.attempted.listed)
    names = {*observed.listed, *observed.tries}
    record = replace(
        ran.suite,
        listing=digest(sorted(observed.listed)) if observed.listed else "",
        listed=tuple(sorted(observed.listed)) if selection.shard else (),
        cpu_only=bool(names) and all(matches(test, suite.cpu) for test in names),
    )
    outcome = Outcome(run=session.run_id, suite=record, driver=ran.driver, tests=_judged(observed, baseline))
    covered, others = ran.attempted.covered, ran.attempted.covered_by_others
    if covered or others:
        lines = executed(covered, instrumented_folder(session), environment.sources.locate, others)
        outcome = replace(outcome, lines=lines)
    if session.store and not (selection.capture or selection.repeat):
        keep(cache, key, _with_evidence(session, outcome))
    return _Part(outcome, None if record.error else observed)


def _judged(observed: Observed, baseline: Baseline) -> tuple[TestRecord, ...]:
    def left_out(name: str) -> TestRecord:
        place = baseline.skipped(observed.suite, name)
        return TestRecord(
            suite=observed.suite,
            name=name,
            driver=observed.driver,
            status="Skip",
            message=f"listed in {place}",
            excused_by=place,
        )

    return tuple(baseline.verdict(tries) if tries else left_out(name) for name, tries in observed.tries.items())


def _with_evidence(session: Session, outcome: Outcome) -> Outcome:
    if session.selection.shard:
        return outcome
    (record,) = demand_evidence(session.port.recipe, session.selection, [outcome.suite], outcome.tests)
    return replace(outcome, suite=record)


def _updated(session: Session, parts: Sequence[_Part]) -> tuple[list[Outcome], tuple[BaselineEdit, ...]]:
    """Suites share their files, so no result is final, or logged, before all of them have run."""
    goldens = plan_goldens(session, [part.observed for part in parts if part.observed])
    update, later = plan_update(session.port, session.selection, goldens.observed), iter(goldens.observed)
    outcomes = [
        replace(outcome, tests=_judged(next(later), update.baselines[observed.driver])) if observed else outcome
        for outcome, observed in parts
    ]
    for outcome in outcomes:
        if outcome.suite.skipped is None:
            _log(session, outcome)
    for reason in update.left:
        session.log(f"=>> --update-baseline: {reason}")
    return outcomes, (*update.edits, *goldens.edits)


def _log(session: Session, outcome: Outcome) -> None:
    record = _with_evidence(session, outcome).suite
    session.log("\n".join(outcome_lines(record, outcome.driver, outcome.tests)))
