"""From the results of a port's suites to the verdict on the port."""

from collections.abc import Sequence

from harness.recipe.schema import Recipe
from harness.store.measure_record import LineCoverage
from harness.store.records import Manifest, SuiteRecord, TestRecord
from harness.suites.lines import label
from harness.suites.session import Results, Selection
from harness.suites.verdict.coverage import floor_faults, shader_coverage
from harness.suites.verdict.evidence import demand_evidence, untested


def conclude(
    recipe: Recipe,
    selection: Selection,
    manifest: Manifest,
    suites: Sequence[SuiteRecord],
    tests: Sequence[TestRecord],
    lines: Sequence[LineCoverage] = (),
) -> Results:
    """A shard answers only for its own tests. What needs them all is judged when the shards are merged."""
    whole = selection.shard is None
    suites = demand_evidence(recipe, selection, suites, tests) if whole else tuple(suites)
    partial = any(each.unaffected for each in suites)  # what the other tests would cover is not known
    coverage = () if partial else shader_coverage(manifest, suites, tests)
    errors = [f"suite {label(each.name, each.driver)}: {each.error.splitlines()[0]}" for each in suites if each.error]
    if whole and recipe.tests:
        errors += untested(recipe, selection, suites, tests)
        errors += () if partial else floor_faults(coverage, lines, recipe, selection)
    return Results(tests=tuple(tests), suites=suites, coverage=coverage, errors=tuple(errors))
