"""Joins the records that the shards of a port's tests made."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from harness.recipe.schema import Recipe
from harness.store.records import Failure, PhaseRecord, PortRecord, ShaderCoverage, SuiteRecord
from harness.suites.coverage import floor_fault
from harness.suites.session import Selection


def merge_ports(shards: Sequence[PortRecord], recipe: Recipe, selection: Selection) -> PortRecord:
    """The first shard that failed, or else the first, gives the build's facts. `selection` is that of the whole."""
    lead = next((shard for shard in shards if not shard.green), shards[0])
    tests = tuple({(t.suite, t.name, t.driver): t for shard in shards for t in shard.tests}.values())
    coverage = _coverage(shards)
    seconds = sum(phase.seconds for shard in shards for phase in shard.phases if phase.name == "test")
    tested = all(shard.phases and shard.phases[-1].status == "succeeded" for shard in shards)
    failure = lead.failure
    if failure and failure.phase == "test" and (red := sum(not test.green for test in tests)):
        failure = replace(failure, message=f"{red} of {len(tests)} tests had an unexpected result")
    elif tested and (fault := floor_fault(coverage, recipe, selection)):
        failure = Failure(phase="test", message=fault)
    elif tested and selection.keywords and recipe.tests and not tests:
        failure = Failure(phase="test", message=f"no test matches -k {' or '.join(selection.keywords)}")

    def phase_of(phase: PhaseRecord) -> PhaseRecord:
        if phase.name != "test" or phase.status == "skipped":
            return phase
        return replace(phase, seconds=round(seconds, 3), status="failed" if failure else phase.status)

    return replace(
        lead,
        phases=tuple(map(phase_of, lead.phases)),
        tests=tests,
        suites=_suites(shards),
        drivers=tuple({driver.name: driver for shard in shards for driver in shard.drivers}.values()),
        coverage=coverage,
        failure=failure,
        test_inputs={name: value for shard in shards for name, value in shard.test_inputs.items()},
    )


def _suites(shards: Sequence[PortRecord]) -> tuple[SuiteRecord, ...]:
    groups = defaultdict(list)
    for suite in (suite for shard in shards for suite in shard.suites):
        groups[suite.name, suite.driver].append(suite)
    return tuple(
        replace(
            next((suite for suite in group if suite.proof == "process"), group[0]),
            seconds=round(sum(suite.seconds for suite in group), 3),
            error=next((suite.error for suite in group if suite.error), None),
            from_run=group[0].from_run if all(suite.from_run for suite in group) else None,
        )
        for group in groups.values()
    )


def _coverage(shards: Sequence[PortRecord]) -> tuple[ShaderCoverage, ...]:
    groups = defaultdict(list)
    for shader in (shader for shard in shards for shader in shard.coverage):
        groups[shader.source].append(shader)
    return tuple(
        replace(
            group[0],
            driver_compiled=tuple(sorted({name for shader in group for name in shader.driver_compiled})),
            dispatched=tuple(sorted({name for shader in group for name in shader.dispatched})),
        )
        for group in groups.values()
    )
