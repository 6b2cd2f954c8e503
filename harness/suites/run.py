"""Runs a port's suites on its drivers, or reuses their green results, and judges them."""

import dataclasses
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job
from harness.errors import HarnessError
from harness.inputs.build import package_inputs
from harness.jail.drivers import Driver, choose_drivers
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.store.inputs import Input
from harness.store.records import BaselineEdit, SuiteRecord
from harness.suites.baselines.read import load_baseline
from harness.suites.baselines.update import plan_update
from harness.suites.choose import by_shard, keywords_for
from harness.suites.line_coverage import Lines, of_port, wants_lines
from harness.suites.lines import label, outcome_lines
from harness.suites.network import with_wanted_addresses
from harness.suites.part import Part, Pending, judged, look_up, with_evidence
from harness.suites.pictures.asked import check_pictures
from harness.suites.pictures.update import plan_goldens
from harness.suites.redundant import read_redundant
from harness.suites.reuse.keys import driver_input, port_inputs, recipe_inputs, suite_key
from harness.suites.reuse.outcomes import Outcome
from harness.suites.runners.table import RUNNERS, is_listed, is_single
from harness.suites.running.attempts import wanted
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.held_lines import held_back, kept_in
from harness.suites.session import Results, Selection, Session
from harness.suites.verdict.coverage import describe, describe_lines
from harness.suites.verdict.port import conclude


def check_suites(port: Port, selection: Selection) -> None:
    """Raise now, and not after the build, what is wrong with the drivers' names or the baselines."""
    for driver in (None, *choose_drivers([*selection.drivers, *port.recipe.drivers], selection.driver_files)):
        load_baseline(port.folder, driver.name if driver else None, port.configuration)
    check_pictures(port)
    read_redundant(port.folder)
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
    session = dataclasses.replace(session, log=held_back(session.log))
    environment = SuiteEnvironment(session)
    foreign = environment.foreign.packages if environment.foreign else ()
    inputs = (*port_inputs(environment), *package_inputs("package", foreign))
    parts = _parts(environment, inputs)
    outcomes, edits = _updated(session, parts) if selection.update_baseline else ([part.outcome for part in parts], ())
    tests = [test for outcome in outcomes for test in outcome.tests]
    lines: Lines = ()
    if measured := wants_lines(recipe, selection) and not any(each.suite.unaffected for each in outcomes):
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


def _parts(environment: SuiteEnvironment, inputs: tuple[Input, ...]) -> list[Part]:
    """In the recipe's order, in which they are logged too."""
    session, parts = environment.session, list[Part]()
    pairs = [
        (suite, driver)
        for suite in _chosen(session)
        for driver in (environment.drivers if suite.needs_vulkan else [None])
    ]
    found: dict[int, Part | Exception] = {}
    said: dict[int, list[str]] = {}
    due: dict[int, Pending] = {}
    for number, (suite, driver) in enumerate(pairs):
        try:
            with kept_in(said.setdefault(number, [])):
                known = _look_up(environment, inputs, suite, driver)
        except (HarnessError, OSError) as error:  # the suites before it still run
            found[number] = error
            break
        if isinstance(known, Part):
            found[number] = known
        else:
            due[number] = known
    with ExitStack() as stack:
        running = None
        if due:
            from harness.suites.running.side_by_side import Due, side_by_side

            work = {number: Due(*pairs[number], pending) for number, pending in due.items()}
            running = stack.enter_context(side_by_side(environment, work))
        for number, (suite, driver) in enumerate(pairs):
            name = driver.name if driver else None
            if running and number in due:
                running.wait_until_ready(number)
            if name in suite.drivers:
                session.log(f"===>  Suite {label(suite.name, name)} is left out: {suite.drivers[name]}")
            else:
                session.log(f"===>  Running suite {label(suite.name, name)}")
            for line in said[number]:
                session.log(line)
            if isinstance(part := running.part(number) if running and number in due else found[number], Exception):
                raise part
            outcome = replace(part.outcome, tests=with_wanted_addresses(session, part.outcome.tests))
            if not session.selection.update_baseline and outcome.suite.skipped is None:
                _log(session, outcome)
            parts.append(part._replace(outcome=outcome))
    return parts


def _look_up(
    environment: SuiteEnvironment, inputs: tuple[Input, ...], suite: Suite, driver: Driver | None
) -> Part | Pending:
    session, name = environment.session, driver.name if driver else None
    if name not in suite.drivers and _may_run(session, suite):
        return look_up(environment, suite, driver, suite_key(environment, inputs, suite, driver))
    skipped = suite.drivers.get(name) if name else None
    record = SuiteRecord(name=suite.name, runner=suite.runner, driver=name, skipped=skipped)
    return Part(Outcome(run=session.run_id, suite=record))


def _updated(session: Session, parts: Sequence[Part]) -> tuple[list[Outcome], tuple[BaselineEdit, ...]]:
    """Suites share their files, so no result is final, or logged, before all of them have run."""
    goldens = plan_goldens(session, [part.observed for part in parts if part.observed])
    update, later = plan_update(session.port, session.selection, goldens.observed), iter(goldens.observed)
    outcomes = [
        replace(outcome, tests=judged(next(later), update.baselines[observed.driver])) if observed else outcome
        for outcome, observed in parts
    ]
    for outcome in outcomes:
        if outcome.suite.skipped is None:
            _log(session, outcome)
    for reason in update.left:
        session.log(f"=>> --update-baseline: {reason}")
    return outcomes, (*update.edits, *goldens.edits)


def _log(session: Session, outcome: Outcome) -> None:
    record = with_evidence(session, outcome).suite
    session.log("\n".join(outcome_lines(record, outcome.driver, outcome.tests)))
