"""One suite on one driver: its green results of an earlier run, or new ones, judged against the baseline."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from harness.jail.drivers import Driver
from harness.recipe.schema import Suite
from harness.store.files import digest
from harness.store.records import TestRecord
from harness.suites.affected.choice import Choice, affected_choice, plain_guide
from harness.suites.affected.guide import Guide
from harness.suites.affected.memory import Memory
from harness.suites.baselines.read import NO_BASELINE, Baseline, load_baseline
from harness.suites.baselines.update import Observed
from harness.suites.checks.setup import instrumented_folder
from harness.suites.choose import matches
from harness.suites.line_coverage import executed
from harness.suites.reuse.outcomes import Outcome, keep, reusable
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.suite import SuiteRunner
from harness.suites.session import Session
from harness.suites.verdict.evidence import demand_evidence, lack_among_affected


class Part(NamedTuple):
    """One suite on one driver."""

    outcome: Outcome
    observed: Observed | None = None  # if it ran now, and to its end


# A part with no results yet. Called with its suite's runner, it runs.
Pending = Callable[[SuiteRunner], Part]


def look_up(environment: SuiteEnvironment, suite: Suite, driver: Driver | None, key: str) -> Part | Pending:
    """This starts no container."""
    session = environment.session
    selection, memory, choice = session.selection, Memory(environment, suite, driver), Choice(Guide())
    if selection.affected:
        choice = affected_choice(session, suite, memory)
        if outcome := choice.without_running(session, suite):
            return Part(outcome)
    may_reuse = session.reuse and not (selection.update_baseline or selection.capture or choice.full)
    if may_reuse and (outcome := reusable(session.jail.cache, key)):
        session.log(f"=>> These results are those of run {outcome.run}")
        if _is_remembered(session):
            memory.note_reuse(key, outcome)
        return Part(replace(outcome, suite=choice.noted(outcome.suite)))
    if _is_remembered(session) and not selection.affected:
        choice = Choice(plain_guide(session, suite, memory))
    session.guides.give(suite.name, driver.name if driver else None, choice.guide)
    return functools.partial(_run, environment, suite, driver, key, memory, choice)


def _is_kept(session: Session) -> bool:
    return session.store and not (session.selection.capture or session.selection.repeat)


def _is_remembered(session: Session) -> bool:
    return _is_kept(session) and session.making.remembered


def _run(
    environment: SuiteEnvironment,
    suite: Suite,
    driver: Driver | None,
    key: str,
    memory: Memory,
    choice: Choice,
    runner: SuiteRunner,
) -> Part:
    session, name = environment.session, driver.name if driver else None
    port, selection = session.port, session.selection
    baseline = NO_BASELINE if selection.capture else load_baseline(port.folder, name, port.configuration)
    ran = runner.run(driver, baseline)
    observed = Observed(suite.name, name, ran.attempted.tries, ran.attempted.listed)
    names = {*observed.listed, *observed.tries}
    record = replace(
        ran.suite,
        listing=digest(sorted(observed.listed)) if observed.listed else "",
        listed=tuple(sorted(observed.listed)) if selection.shard else (),
        redundant=ran.attempted.redundant,
        unaffected=len(ran.attempted.unaffected),
        cpu_only=bool(names) and all(matches(test, suite.cpu) for test in names),
    )
    tests, also_ran = judged(observed, baseline), dict(ran.attempted.also_ran)
    if record.unaffected and not record.error and not choice.vouches(ran.attempted.unaffected):
        record = replace(record, error=lack_among_affected(suite, selection, record, tests))
    outcome = Outcome(run=session.run_id, suite=record, driver=ran.driver, tests=tests, also_ran=also_ran)
    covered, others = ran.attempted.covered, ran.attempted.covered_by_others
    if covered or others:
        lines = executed(covered, instrumented_folder(session), environment.sources.locate, others)
        outcome = replace(outcome, lines=lines)
    concluded = with_evidence(session, outcome)
    # A part of the results never stands for all of them, but a failure among them displaces an earlier pass.
    if _is_kept(session) and (not record.unaffected or concluded.has_failure):
        keep(session.jail.cache, key, concluded)
    if _is_remembered(session):
        memory.note_run(key, concluded, observed.listed, order_matters=ran.attempted.order_matters)
    return Part(replace(outcome, suite=choice.noted(record)), None if record.error else observed)


def judged(observed: Observed, baseline: Baseline) -> tuple[TestRecord, ...]:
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


def with_evidence(session: Session, outcome: Outcome) -> Outcome:
    if session.selection.shard:
        return outcome
    (record,) = demand_evidence(session.port.recipe, session.selection, [outcome.suite], outcome.tests)
    return replace(outcome, suite=record)
