"""What `diff` says of findings, and of runs with different checks."""

import pytest
from msgspec.structs import replace

from harness.runs.compare.checks import compare_checks, compare_findings
from harness.store.records import Finding, Unchecked
from tests.support.kernels import RECIPE
from tests.support.results import port_record, result, suite_record

SHADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { float y[]; };
shared float first;
void main()
{
    if (gl_LocalInvocationIndex == 0) first = 3;
    barrier();
    y[gl_LocalInvocationIndex] = first;
}
"""
RACE = Finding(check="races", message="invocations 0 and 1", file="a.comp", line=7, variable="s", shader="a.comp")
RACE = replace(RACE, excerpt=("{", "s = 1;", "t = s;"), excerpt_start=6)


def test_diff_names_the_finding_that_an_edit_brought(tree):
    case = "cases: [{name: a, module: a, groups: 1, buffers: {y: {shape: 64, expect: 3}}}]"
    tree.add("demo/a", RECIPE, files={"src/a.comp": SHADER, "tests/a.yaml": case})
    good = tree.build("demo/a", "--driver=lavapipe")
    tree.edit("recipes/demo/a/src/a.comp", "barrier();", "")
    bad = tree.build("demo/a", "--driver=lavapipe", code=1)
    diff = tree.run("diff", good.folder, bad.folder, "--json", code=1).json
    (found,) = [each for each in diff["findings"] if each["kind"] == "finding"]
    assert (found["severity"], found["summary"]) == ("regression", "1 new finding")
    assert found["details"][0].startswith("races: a.comp:")
    assert "1 finding vanished" in tree.run("diff", bad.folder, good.folder).stdout


def run(*findings, checks=("races",), status="Pass", name="t", profile=None, **more):
    suites = (suite_record(checks=checks, profile=profile),)
    return port_record(result(name, status, findings=findings, **more), suites=suites)


def said(old, new):
    return [(each.severity, each.summary) for each in (*compare_checks(old, new), *compare_findings(old, new))]


DIFFERENT = ("change", "the two runs had different checks")
UNSEEN = ("change", "1 finding of the old run, where the new one did not check")
UNCHECKED = (Unchecked(check="races", module="a.comp", reason="it is too large"),)


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        (run(RACE), run(replace(RACE, line=27, excerpt_start=26, message="invocations 4 and 5")), []),
        (run(RACE), run(RACE, replace(RACE, line=8)), [("regression", "1 new finding")]),
        (run(), run(replace(RACE, excused_by="f:1")), [("change", "1 new finding, excused by a baseline")]),
        (run(checks=()), run(RACE), [DIFFERENT, ("change", "1 finding where the old run did not check")]),
        (run(RACE), run(checks=()), [DIFFERENT, UNSEEN]),
        (run(RACE), run(name="other"), [UNSEEN]),
        (run(RACE), run(status="Skip"), [UNSEEN]),
        (run(RACE), run(status="Crash"), [UNSEEN]),
        (run(RACE), run(unchecked=UNCHECKED), [UNSEEN, ("regression", "1 new unchecked module")]),
    ],
)
def test_a_finding_is_new_or_gone_only_where_both_runs_looked(old, new, wanted):
    assert said(old, new) == wanted


def test_different_checks_are_spelled_out():
    (found,) = compare_checks(run(checks=("races", "sync")), run(checks=("races", "limits"), profile="minimum"))
    assert found.details == ("kernels: now with limits, the profile minimum; without sync",)
