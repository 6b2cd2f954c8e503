"""What a run makes of the memory of one suite on one driver."""

import dataclasses
from typing import NamedTuple

from msgspec.structs import replace

from harness.recipe.schema import Suite
from harness.store.records import SuiteRecord
from harness.suites.affected.guide import Guide
from harness.suites.affected.listings import differing
from harness.suites.affected.memory import FullRun, Memory, Recent
from harness.suites.reuse.outcomes import Outcome
from harness.suites.runners.table import RUNNERS, is_listed
from harness.suites.running.attempts import wanted
from harness.suites.session import Session


class Choice(NamedTuple):
    guide: Guide
    full: FullRun | None = None  # if --affected goes by it
    changed: tuple[str, ...] = ()  # the files, since that run
    all_because: str | None = None
    may_add_tests: bool = True

    def noted(self, record: SuiteRecord) -> SuiteRecord:
        since = self.full.run if self.full else None
        return replace(record, affected_since=since, changed=self.changed, all_because=self.all_because)

    def without_running(self, session: Session, suite: Suite) -> Outcome | None:
        """The outcome of a suite that need not even be listed, since the change reaches none of its tests."""
        if self.full is None or not self.guide.narrows or self.may_add_tests:
            return None
        if session.selection.keywords and self.full.suite.redundant:  # -k may choose a test that the full run lacks
            return None
        names = wanted(session, suite, list(self.full.tests))
        if not names or not all(map(self.guide.leaves_out, names)):
            return None
        record = replace(self.full.suite, seconds=0.0, pace=None, from_run=None, unaffected=len(names))
        return Outcome(run=session.run_id, suite=self.noted(record), driver=self.full.driver)

    def vouches(self, left_out: tuple[str, ...]) -> bool:
        """Whether a test that was left out has shown that the suite works."""
        return self.full is not None and any(self.full.tests[name].evidence for name in left_out)


def plain_guide(session: Session, suite: Suite, memory: Memory) -> Guide:
    return _guide(session, suite, memory, memory.recent(), memory.full_run())


def _guide(session: Session, suite: Suite, memory: Memory, recent: Recent, full: FullRun | None) -> Guide:
    """It only orders the tests, so a quick guess at what the change reaches will do."""
    reached = set[str]()
    if full:
        then, now = full.ground, memory.ground()
        modules = set(differing(then.modules, now.modules))
        files = differing(then.source, now.source) if then.source and now.source else []
        shaders = {module.source for module in session.manifest.modules if module.name in modules}
        names = {name.rpartition("/")[2] for name in (*files, *shaders)}
        seen = {shader for past in full.tests.values() for shader in past.shaders}
        changed = {shader for shader in seen if shader.rpartition("/")[2] in names}
        reached = {name for name, past in full.tests.items() if not changed.isdisjoint(past.shaders)}
        reached |= modules if RUNNERS[suite.runner].compiles else set(differing(then.cases, now.cases))
    # A test that was red in the full run stays suspect: the edit that mended it may have been taken back.
    red = {name for name, past in full.tests.items() if past.red} if full else set()
    return Guide(
        known=full.tests.keys() if full else recent.seconds.keys(),
        failed=red | recent.failed.keys(),
        reached=reached,
        seconds=recent.seconds,
        keeps_order=recent.keeps_order,
    )


def affected_choice(session: Session, suite: Suite, memory: Memory) -> Choice:
    from harness.suites.affected.change import change_since
    from harness.suites.affected.shaders import Unknown

    if not session.store:
        return Choice(Guide(), all_because="--no-cache keeps earlier runs out")
    recent, full = memory.recent(), memory.full_run()
    guide = _guide(session, suite, memory, recent, full)
    if session.making.forced or session.selection.line_coverage:
        return Choice(guide, all_because=f"{'--force' if session.making.forced else '--line-coverage'} asks for all")
    if recent.broken:
        return Choice(guide, all_because="the suite as a whole failed last time")
    if full is None:
        return Choice(guide, all_because="there is no earlier full run with these flags")
    try:
        change = change_since(full, memory.ground(), session, suite)
    except Unknown as reason:
        return Choice(guide, all_because=str(reason))
    guide = dataclasses.replace(guide, reached=change.reached, narrows=True)
    if is_listed(suite):
        return Choice(guide, full, change.files, may_add_tests=change.may_add_tests)
    # Its tests can only run together.
    narrows = not guide.failed and not guide.reached
    return Choice(dataclasses.replace(guide, narrows=narrows), full, change.files, may_add_tests=False)
