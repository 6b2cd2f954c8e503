"""The test phase of `mutate` and `trim`: survey the tests, plant a sample of faults, and write what became of them."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack

from harness.errors import PortError
from harness.guest.protocol.checks import Fault
from harness.store.files import write_json
from harness.store.mutation_record import FILE, Mutation, PlantedFault, Score
from harness.suites.choose import keywords_for, matches
from harness.suites.judging.source_files import Sources
from harness.suites.mutation.bench import Bench, benches_of, environments
from harness.suites.mutation.field import Field
from harness.suites.mutation.survey import Tester, failing, survey
from harness.suites.mutation.trials import Trials, Verdict
from harness.suites.mutation.trim import Trimming
from harness.suites.redundant import read_redundant
from harness.suites.running.attempts import wanted
from harness.suites.session import Mutating, Results, Session
from harness.text import decode, some


def run_mutation(session: Session) -> Results:
    asked, listed = session.selection.mutate, read_redundant(session.port.folder)
    assert asked
    redundant = listed.names
    marking, planting = environments(session)
    with ExitStack() as stack:
        testers = _testers(session, asked, benches_of(marking, planting, stack))
        session.progress("reading the faults that could be planted")
        field = Field(session, marking.sources, testers)
        red = failing(testers)
        if not field.testers:
            reason = f"; these fail: {some(red)}" if red else ""
            raise PortError(f"no test passed and ran a shader{reason}", "see the results with `harness test`")
        trimming = Trimming(field, testers, redundant, asked.share or listed.share) if asked.trim else None
        if not trimming and not session.selection.keywords:
            field.add_unused_shaders()
        if not (files := field.by_file(asked.shaders)) and asked.shaders:
            raise PortError(f"--shader {' or '.join(asked.shaders)} fits none of {some(list(field.by_file(())))}")

        def is_spare(tester: Tester) -> bool:
            if trimming:
                return tester.full_name not in trimming.kept
            return tester.full_name in redundant or matches(tester.name, tester.bench.suite.full)

        sample = field.sample(files, asked.faults, asked.seed)
        verdicts = Trials(session, field, is_spare, afresh=asked.afresh).run(sample, asked.seconds)
    faults = [_record(field.faults[number], verdict, marking.sources) for number, verdict in verdicts.items()]
    mutation = Mutation(
        origin=session.port.origin,
        seed=asked.seed,
        full=session.selection.full,
        wanted=len(sample),
        tests=len({each.full_name for each in field.testers}),
        failing=tuple(red),
        scores=_scores(files, faults),
        faults=tuple(faults),
        trimmed=trimming.conclude(each.catcher for each in verdicts.values() if each.catcher) if trimming else None,
    )
    write_json(session.run_folder / FILE, mutation)
    session.log(f"===>  The tests caught {mutation.caught} of {mutation.planted} planted faults")
    return Results()


def _testers(session: Session, asked: Mutating, benches: Iterable[Bench]) -> list[Tester]:
    """One driver is enough to try a fault, so `mutate` runs on a later one only what passed on none before."""
    selection, suites = session.selection, session.port.recipe.tests
    testers: list[Tester] = []

    def choose(bench: Bench, names: Sequence[str]) -> list[str]:
        suite = bench.suite
        chosen = wanted(session, suite, list(names), with_redundant=asked.trim)
        spare = {
            e.name for e in testers if not asked.trim and e.bench.suite is suite and e.sighting.outcome == "passed"
        }
        return [name for name in chosen if name not in spare and not bench.baseline.skipped(suite.name, name)]

    for bench in benches:
        if not selection.keywords or keywords_for(bench.suite, suites, selection.keywords):
            session.log(f"===>  Running suite {bench.label} with no fault")
            testers += survey(session, bench, functools.partial(choose, bench), asked.afresh)
    return testers


def _record(fault: Fault, verdict: Verdict, sources: Sources) -> PlantedFault:
    catcher, file = verdict.catcher, fault.file or ""
    text = sources.read(file) if fault.line and not catcher else None
    lines = decode(text, "replace").split("\n") if text else []
    return PlantedFault(
        file=file,
        line=fault.line,
        function=fault.function,
        kind=fault.kind,
        change=fault.change,
        fate=verdict.fate,
        caught_by=catcher.full_name if catcher else None,
        driver=catcher.bench.driver.name if catcher else None,
        source=lines[fault.line - 1].strip()[:300] if fault.line and fault.line <= len(lines) else "",
    )


def _scores(files: Mapping[str, Sequence[int]], faults: Sequence[PlantedFault]) -> tuple[Score, ...]:
    planted = Counter(fault.file for fault in faults if fault.fate != "not-planted")
    caught = Counter(fault.file for fault in faults if fault.fate == "caught")
    return tuple(
        Score(file=file, possible=len(own), planted=planted[file], caught=caught[file]) for file, own in files.items()
    )
