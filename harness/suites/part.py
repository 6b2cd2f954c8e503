"""One suite on one driver: its green results of an earlier run, or new ones, judged against the baseline."""

from typing import NamedTuple

from msgspec.structs import replace

from harness.jail.drivers import Driver
from harness.recipe.schema import Suite
from harness.store.files import digest
from harness.store.records import TestRecord
from harness.suites.baselines.read import NO_BASELINE, Baseline, load_baseline
from harness.suites.baselines.update import Observed
from harness.suites.checks.setup import instrumented_folder
from harness.suites.choose import matches
from harness.suites.line_coverage import executed
from harness.suites.redundant import redundant_among
from harness.suites.reuse.outcomes import Outcome, keep, reusable
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.suite import SuiteRunner
from harness.suites.session import Session
from harness.suites.verdict.evidence import demand_evidence


class Part(NamedTuple):
    """One suite on one driver."""

    outcome: Outcome
    observed: Observed | None = None  # if it ran now, and to its end


def obtain(environment: SuiteEnvironment, runner: SuiteRunner, suite: Suite, driver: Driver | None, key: str) -> Part:
    session = environment.session
    port, selection, cache = session.port, session.selection, session.jail.cache
    if session.reuse and not (selection.update_baseline or selection.capture) and (outcome := reusable(cache, key)):
        session.log(f"=>> These results are those of run {outcome.run}")
        return Part(outcome)
    name = driver.name if driver else None
    baseline = NO_BASELINE if selection.capture else load_baseline(port.folder, name, port.configuration)
    ran = runner.run(driver, baseline)
    observed = Observed(suite.name, name, ran.attempted.tries, ran.attempted.listed)
    names = {*observed.listed, *observed.tries}
    record = replace(
        ran.suite,
        listing=digest(sorted(observed.listed)) if observed.listed else "",
        listed=tuple(sorted(observed.listed)) if selection.shard else (),
        redundant=len(redundant_among(session, suite, observed.listed)),
        cpu_only=bool(names) and all(matches(test, suite.cpu) for test in names),
    )
    outcome = Outcome(run=session.run_id, suite=record, driver=ran.driver, tests=judged(observed, baseline))
    covered, others = ran.attempted.covered, ran.attempted.covered_by_others
    if covered or others:
        lines = executed(covered, instrumented_folder(session), environment.sources.locate, others)
        outcome = replace(outcome, lines=lines)
    if session.store and not (selection.capture or selection.repeat):
        keep(cache, key, with_evidence(session, outcome))
    return Part(outcome, None if record.error else observed)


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
