"""Shader coverage: how far each shader source got, on each driver."""

from collections import defaultdict
from collections.abc import Sequence

from harness.recipe.schema import Recipe
from harness.store.records import Manifest, ShaderCoverage, SuiteRecord, TestRecord
from harness.suites.session import Selection


def shader_coverage(
    manifest: Manifest, suites: Sequence[SuiteRecord], tests: Sequence[TestRecord]
) -> tuple[ShaderCoverage, ...]:
    source_of = {module.name: module.source for module in manifest.modules}
    compiling = {suite.name for suite in suites if suite.proof == "compile"}
    compiled, refused, dispatched = (defaultdict[str, set[str]](set) for _ in range(3))
    # Where the proof is per process, a shader may have been dispatched by the failing test alone.
    failed = [test for test in tests if not test.passed and test.status != "Skip"]
    doubtful = {(test.suite, test.driver, test.shaders) for test in failed if test.dispatches is None}
    for test in tests:
        if test.driver is None or test.status == "Skip":
            continue
        if test.suite in compiling and test.name in source_of:
            (compiled if test.passed else refused)[source_of[test.name]].add(test.driver)
        elif test.passed and (test.suite, test.driver, test.shaders) not in doubtful:
            for shader in test.shaders:
                dispatched[shader].add(test.driver)
    valid = set(source_of.values())
    return tuple(
        ShaderCoverage(
            source=source,
            compiled=source in valid,
            valid=source in valid,  # the spirv phase fails on a module that is not
            driver_compiled=tuple(sorted(compiled[source] - refused[source])),
            dispatched=tuple(sorted(dispatched[source])),
        )
        for source in sorted(valid | {exclusion.source for exclusion in manifest.excluded})
    )


def describe(coverage: Sequence[ShaderCoverage]) -> str:
    reached = sum(bool(shader.dispatched) for shader in coverage)
    return f"passing tests dispatched {reached} of {len(coverage)} shader sources ({_percent(coverage):.1f}%)"


def _below_floor(coverage: Sequence[ShaderCoverage], floor: float) -> str | None:
    if _percent(coverage) >= floor:
        return None
    missed = [shader.source for shader in coverage if not shader.dispatched]
    examples = f"; not dispatched: {', '.join(missed[:5])}{', ...' if len(missed) > 5 else ''}" if missed else ""
    return f"shader coverage is under its floor of {floor:g}%: {describe(coverage)}{examples}"


def _percent(coverage: Sequence[ShaderCoverage]) -> float:
    return 100 * sum(bool(shader.dispatched) for shader in coverage) / max(1, len(coverage))


def floor_fault(coverage: Sequence[ShaderCoverage], recipe: Recipe, selection: Selection) -> str | None:
    """The floor speaks of the whole port, so it says nothing of a run that leaves tests or drivers out."""
    chosen = selection.drivers or (() if selection.driver_files else recipe.drivers)
    if selection.keywords or selection.shard or not set(recipe.drivers) <= set(chosen):
        return None
    return _below_floor(coverage, max(recipe.coverage.floor, recipe.coverage.full_floor if selection.full else 0))
