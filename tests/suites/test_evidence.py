import pytest

from harness.errors import InputError
from harness.recipe.schema import Coverage, Recipe, Suite
from harness.store.records import Manifest
from harness.suites.reach import check_reach
from harness.suites.reuse.keys import code_digest
from harness.suites.reuse.outcomes import Outcome
from harness.suites.session import Selection
from harness.suites.verdict.port import conclude
from tests.support.results import baseline, manifest, port_of, result, suite_record
from tests.support.tree import write

BOTH = {"lavapipe": "broken", "swiftshader": "broken"}


def faults(tests, records=None, flags=None, **suite):
    recipe = Recipe(name="a", version="1", tests=(Suite(**{"name": "kernels", "vulkan": "required"} | suite),))
    records = records or [suite_record(driver=driver) for driver in dict.fromkeys(test.driver for test in tests)]
    return "\n".join(conclude(recipe, Selection(**flags or {}), Manifest(), records, tests).faults)


@pytest.mark.parametrize("status", ["Skip", "ExpectedFail"])
def test_a_vulkan_suite_needs_a_pass_on_each_driver(status):
    tests = [result("a", "Pass"), result("a", status, driver="swiftshader")]
    assert faults(tests) == f"suite kernels [swiftshader]: no test passed: 1 {status}"
    assert faults([*tests, result("b", "Warn", driver="swiftshader")]) == ""


def test_a_pass_on_the_cpu_counts_only_where_all_tests_stay_there():
    tests = [result("copy", "Pass"), result("a", "Skip")]
    assert "only tests under `cpu:` passed" in faults(tests, cpu=("copy",))
    assert faults(tests, [suite_record(cpu_only=True)], cpu=("*",)) == ""
    assert "no test passed" in faults(tests[1:], [suite_record(cpu_only=True)], cpu=("*",))


def test_any_other_suite_needs_a_test_that_ran(tmp_path):
    rules = baseline(tmp_path, all_fails="known,Fail\nlost,Missing\n")
    skip, known, lost = (
        rules.judge((result(name, status, driver=None),))
        for name, status in (("a", "Skip"), ("known", "Fail"), ("lost", "Missing"))
    )
    assert "no test ran" in faults([skip, lost], vulkan=None)
    assert faults([skip, known], vulkan=None) == ""


def test_a_red_test_is_not_blamed_twice():
    assert faults([result("a")]) == "1 of 1 tests had an unexpected result"


def test_a_driver_may_be_left_out_by_name_but_not_every_one():
    out = [suite_record(driver=driver, skipped="broken") for driver in BOTH]
    one = {"swiftshader": "broken"}
    assert faults([result("a", "Pass")], [suite_record(), out[1]], drivers=one) == ""
    assert faults([], out[1:], {"drivers": ("swiftshader",)}, drivers=one) == ""
    assert "ran on no driver" in faults([], out, drivers=BOTH)
    newer = [result("a", "Pass", driver="lavapipe-next")]
    assert faults(newer, None, {"drivers": ("lavapipe-next",)}, drivers=BOTH) == ""


def test_a_shard_is_not_asked_for_evidence():
    assert faults([result("a", "Skip")], None, {"shard": (1, 2)}) == ""


def test_chosen_tests_need_only_have_run_or_be_listed_as_skips():
    chosen = {"keywords": ("a",)}
    listed = result("a", "Skip", driver="swiftshader", excused_by="baselines/swiftshader-expected-skips.txt:1")
    assert faults([result("a", "ExpectedFail"), listed], None, chosen) == ""
    assert faults([result("a", "Pass")], [suite_record(), suite_record(driver="swiftshader")], chosen, cpu=("a",)) == ""
    assert "no test ran" in faults([listed], None, chosen)
    assert "[swiftshader]: no test ran" in faults(
        [result("a", "Pass"), result("a", "Skip", driver="swiftshader")], None, chosen
    )
    assert faults([], [suite_record()], chosen) == "no test matches -k a"


def test_a_known_flake_that_passed_keeps_its_shader_above_the_floor(tmp_path):
    flake = baseline(tmp_path, all_flakes="a").judge((result("a"), result("a", "Pass", shaders=("a.comp",))))
    suites = (Suite(name="kernels", vulkan="required"),)
    recipe = Recipe(name="a", version="1", drivers=("lavapipe",), tests=suites, coverage=Coverage(floor=100))
    results = conclude(recipe, Selection(), manifest("a"), [suite_record()], [flake])
    assert (results.faults, results.coverage[0].dispatched) == ((), ("lavapipe",))
    assert "under its floor" in conclude(recipe, Selection(), manifest("a", "b"), [suite_record()], [flake]).errors[0]


@pytest.mark.parametrize(
    ("statuses", "repeatable"),
    [
        (["Pass", "Skip", "ExpectedFail"], True),
        (["Pass", "KnownFlake"], False),
        (["Pass", "Flake"], False),
        (["Pass", "Fail"], False),
        (["Skip"], False),
    ],
)
def test_only_steady_green_results_may_be_reused(statuses, repeatable):
    tests = tuple(result(status, status) for status in statuses)
    assert Outcome(run="", suite=suite_record(), tests=tests).repeatable == repeatable


@pytest.mark.parametrize("name", ["jail/drivers.py", "guest/layers/common/layer.h", "guest/module/tables.toml"])
def test_every_file_of_the_harness_counts_for_a_result(tmp_path, name):
    write(tmp_path, {name: "old"})
    before = code_digest(tmp_path)
    write(tmp_path, {"jail/__pycache__/drivers.pyc": "bytes"})
    assert code_digest(tmp_path) == before
    write(tmp_path, {name: "new"})
    assert code_digest(tmp_path) != before


PLAIN = "{name: plain, script: a}"
GPU = "{name: gpu, vulkan: required, script: a, drivers: {swiftshader: too slow}}"


@pytest.mark.parametrize(
    ("suites", "flags", "words"),
    [
        (PLAIN, {"drivers": ("lavapipe",)}, "--driver lavapipe reaches no suite"),
        (PLAIN, {"validate": True}, "--validate reaches no suite"),
        (GPU, {"drivers": ("lavapipe", "swiftshader")}, "--driver swiftshader reaches no suite.*too slow"),
        (f"{PLAIN}, {GPU}", {"drivers": ("lavapipe",), "keywords": ("plain/",)}, "reaches no suite"),
    ],
)
def test_a_flag_must_reach_a_suite_of_some_port(plain_tree, suites, flags, words):
    port = port_of(plain_tree, f"tests: [{suites}]")
    check_reach([port], Selection())
    with pytest.raises(InputError, match=words):
        check_reach([port], Selection(**flags))
    check_reach(
        [port, port_of(plain_tree, "tests: [{name: s, vulkan: required, script: a}]", "demo/b")], Selection(**flags)
    )
