"""Joins the records that the shards of a port's tests made, and judges them as one run would have."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.recipe.schema import Recipe
from harness.runs.merge.differences import ALIKE_HINT, differences, has_results
from harness.runs.run import Run
from harness.store.records import Failure, Manifest, PhaseRecord, PortRecord, RunRecord, SuiteRecord, TestRecord
from harness.suites.line_coverage import unite
from harness.suites.session import Selection
from harness.suites.verdict.coverage import shader_coverage
from harness.suites.verdict.port import conclude


def leading(shards: Sequence[PortRecord]) -> int:
    """The position of the shard whose build, failure and log stand for all: the one that fared worst."""

    def fortune(at: int) -> tuple[bool, ...]:
        shard = shards[at]
        return not (shard.failure and shard.failure.host_fault), shard.green, has_results(shard)

    return min(range(len(shards)), key=fortune)


def merge_ports(shards: Sequence[PortRecord], recipe: Recipe, selection: Selection, folder: Path) -> PortRecord:
    """`selection` is that of the whole, and `folder` holds the files that the leading shard's record names."""
    lead = shards[leading(shards)]
    tests, suites, failure = _tests(shards), _suites(shards), lead.failure
    lines = unite(shard.lines for shard in shards)
    if not all(map(has_results, shards)):
        coverage = shader_coverage(_manifest(lead, folder), suites, tests) if suites else ()
    elif unlike := differences(shards):
        coverage, failure = (), Failure(phase="test", message="\n".join(unlike), hint=ALIKE_HINT)
    else:
        results = conclude(recipe, selection, _manifest(lead, folder) if suites else Manifest(), suites, tests, lines)
        suites, coverage = results.suites, results.coverage
        if results.faults:
            failure = replace(failure or Failure(phase="test", message=""), message="\n".join(results.faults))
    seconds = sum(phase.seconds for shard in shards for phase in shard.phases if phase.name == "test")

    def phase_of(phase: PhaseRecord) -> PhaseRecord:
        if phase.name != "test" or phase.status == "skipped":
            return phase
        return replace(phase, seconds=round(seconds, 3), status="failed" if failure else phase.status)

    return replace(
        lead,
        phases=tuple(map(phase_of, lead.phases)),
        tests=tests,
        suites=suites,
        drivers=tuple({driver.name: driver for shard in shards for driver in shard.drivers}.values()),
        coverage=coverage,
        lines=lines,
        costs=tuple({(cost.module, cost.compiler): cost for shard in shards for cost in shard.costs}.values()),
        unmeasured=tuple(dict.fromkeys(each for shard in shards for each in shard.unmeasured)),
        failure=failure,
        test_inputs={name: value for shard in shards for name, value in shard.test_inputs.items()},
        baseline_edits=tuple(edit for shard in shards for edit in shard.baseline_edits),
    )


def _manifest(port: PortRecord, folder: Path) -> Manifest:
    manifest = Run(folder, RunRecord(outcome="pass")).manifest(port)
    if manifest is None:
        message = f"{folder / (port.spirv.manifest or '')}: is missing or damaged, and shader coverage needs it"
        raise InputError(message, "keep the whole folder of each shard")
    return manifest


def _tests(shards: Sequence[PortRecord]) -> tuple[TestRecord, ...]:
    """A result that no listing named, such as that of a process, can come from several shards. The worst stands."""
    found: dict[tuple[str, str, str | None], TestRecord] = {}
    for test in (test for shard in shards for test in shard.tests):
        key = (test.suite, test.name, test.driver)
        other = found.setdefault(key, test)
        if other is not test:
            found[key] = replace(
                test if other.green and not test.green else other,
                findings=tuple(dict.fromkeys((*other.findings, *test.findings))),
                unchecked=tuple(dict.fromkeys((*other.unchecked, *test.unchecked))),
            )
    return tuple(found.values())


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
            listed=(),
            redundant=max(suite.redundant for suite in group),  # each shard counts all of them
            pace=None,  # each shard had its own
            checks=next((suite.checks for suite in group if suite.checks), ()),
            profile=next((suite.profile for suite in group if suite.profile), None),
            cpu_only=all(suite.cpu_only for suite in group),
        )
        for group in groups.values()
    )
