"""The layers, built with the address and undefined-behaviour sanitizers, under the corpus and the witness's cases."""

import re
import shutil
import sys

import pytest
import yaml

from harness.suites.running import layers
from tests.checks import test_draws
from tests.checks.test_witness_follows import BUILD, COUNTS, FILES
from tests.graphics import test_proof as drawn
from tests.graphics.test_frames import BUILD as BUILD_PRESENTER
from tests.graphics.test_frames import PRESENTER
from tests.shrink.capturing import ON_LAVAPIPE, build_submits, capture
from tests.shrink.test_capture import check_scenes, suite_of
from tests.support.tree import TOOLS, TOP

pytestmark = pytest.mark.long

LAYERS = ["checker", "profile", "witness"]  # those that need no display
CHECKS = sorted({folder.name for folder in (TOP / "corpus/recipes/bugs").iterdir()} - {"support"})
FLAGS = " -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
SANITIZED = f"""
import runpy
from harness.suites.running import layers
layers.COMPILE += {FLAGS!r}
layers.compiler_root = lambda jail, log: jail.root(jail.resolve(layers.headers.compiler_of(jail)), log)
runpy.run_module("harness", run_name="__main__")
"""
# The programs are built without a sanitizer, whose library must come first, and must find that of C++ loaded.
SUITE = {
    "depends": ["libasan8", "libubsan1"],
    "env": {"LD_PRELOAD": "libasan.so.8 libstdc++.so.6", "ASAN_OPTIONS": "detect_leaks=0:abort_on_error=1"},
    "timeout": 900,
}
# Leaves out what globals reach, so that an entry which stays in a layer's table is a leak too.
LEAKS = """
ASAN_OPTIONS=malloc_context_size=3 LSAN_OPTIONS=use_globals=0:exitcode=0 $PROGRAM "$@" >/dev/null 2> $1.leaks
for layer in /opt/layers/*; do
    grep -q __asan_init $layer/*.so && grep -q __ubsan_handle $layer/*.so && echo sanitized ${layer##*/}
done
grep -A2 '#1 .* common/' $1.leaks | grep -o '[a-z]*/[a-z_]*[.]c:[0-9]*' | sort -u | sed 's/^/kept /'
"""


def with_sanitizers(jail, log):
    """The harness's own compiler lacks their libraries."""
    return jail.root(jail.resolve(layers.headers.compiler_of(jail)), log)


@pytest.fixture
def sanitized(tree):
    tree.program = [sys.executable, "-c", SANITIZED]
    return tree


def complaints(result):
    return [line for line in result.log().splitlines() if "Sanitizer" in line or "runtime error:" in line]


@pytest.mark.parametrize("check", CHECKS)
def test_the_corpus_runs_cleanly(sanitized, check):
    for name in ("support", check):
        shutil.copytree(TOP / "corpus/recipes/bugs" / name, sanitized.path / "recipes/bugs" / name)
    path = sanitized.path / "recipes/bugs" / check / "recipe.yaml"
    recipe = yaml.safe_load(path.read_text())
    recipe["tests"] = [suite | SUITE | {"env": suite.get("env", {}) | SUITE["env"]} for suite in recipe["tests"]]
    path.write_text(yaml.safe_dump(recipe, sort_keys=False))
    result = sanitized.build(f"bugs/{check}", "--driver=lavapipe", "--check", check, "--line-coverage", code=1)
    assert complaints(result) == []
    tests = result.port()["tests"]
    assert [test for test in tests if test["status"] not in ("Pass", "Fail")] == []
    assert [test for test in tests if test["name"].endswith("-twin") and test["status"] != "Pass"] == []
    assert any(test["findings"] for test in tests)


def test_the_layers_are_clean_and_the_witness_keeps_nothing_of_a_destroyed_device(sanitized):
    plain = {"vulkan": "required", "checks": ["races", "uninitialized", "bounds", "undefined", "sync"], **SUITE}
    suites = [
        plain | {"name": "cases", "list": "witnessed", "script": "witnessed $1"},
        plain
        | {
            "name": "leaks",
            "list": "echo many_devices; echo changing_arguments",
            "script": f"PROGRAM=witnessed{LEAKS}",
        },
    ]
    suites[1]["checks"] = [*plain["checks"], "limits"]
    sanitized.add("demo/a", TOOLS, BUILD, yaml.safe_dump({"tests": suites}), files=FILES)
    result = sanitized.build("demo/a", "--driver=lavapipe", code=1)
    assert complaints(result) == []
    tests = {(test["suite"], test["name"]): test for test in result.port()["tests"]}
    assert {name: tests["cases", name]["dispatches"] for name in COUNTS} == COUNTS
    assert [test for test in tests.values() if test["status"] in ("Crash", "Timeout")] == []
    ended, left = (tests["leaks", name]["message"] for name in ("many_devices", "changing_arguments"))
    assert re.findall(r"(?m)^sanitized (.*)", ended) == LAYERS
    assert "kept witness/" not in ended
    assert "kept witness/" in left  # it never destroys its device, which shows that a leak would be seen


def test_the_layers_are_clean_under_every_kind_of_draw_and_trace(sanitized):
    cases = drawn.COMMON | drawn.EXTENDED
    script = f"drawn {drawn.with_idle_twins(cases)}"
    plain = {"script": script, "device_type": "discrete", **SUITE, **drawn.LAVAPIPE}
    why = "it destroys the device before its objects"
    suites = {
        "plain": plain,
        "checked": plain | {"checks": ["races", "uninitialized", "bounds", "undefined", "sync"]},
        "leaks": plain | {"script": f"PROGRAM=drawn; set -- {' '.join(cases)} destroy{LEAKS}", "no_validation": why},
    }
    result = drawn.built(sanitized, suites)
    assert complaints(result) == []
    drawn.assert_counted(drawn.of_suite(result, "plain"), cases)
    checked = drawn.of_suite(result, "checked")
    assert {name: tuple(checked[name][key] for key in ("dispatches", "draws", "traces")) for name in cases} == cases
    assert drawn.statuses(result, "leaks") == {"leaks": "Pass"}
    assert re.findall(r"(?m)^\w+ witness", result.test("leaks")["message"]) == ["sanitized witness"]


def test_the_camera_and_the_stopper_are_clean(sanitized):
    pictures = {"frames": [1, 4], "stop": True}
    suite = {"name": "s", "vulkan": "required", "script": "presenter 44 2 0", "pictures": pictures, **SUITE}
    folder = sanitized.add("demo/a", TOOLS, BUILD_PRESENTER, yaml.safe_dump({"tests": [suite]}), files=PRESENTER)
    result = sanitized.build("demo/a", "--driver=lavapipe", "--update-baseline")
    assert complaints(result) == []
    assert len(list(folder.rglob("*.png"))) == 4


def test_the_checker_is_clean_under_the_rarer_ways_to_draw(sanitized):
    recipe = yaml.safe_load(test_draws.RECIPE)
    recipe["tests"] = [suite | SUITE for suite in recipe["tests"]]
    sanitized.add("demo/draws", TOOLS, yaml.safe_dump(recipe), files=test_draws.FILES)
    result = sanitized.build("demo/draws", "--driver=lavapipe", code=1)
    assert complaints(result) == []
    forms = {"bug": "Fail", "twin": "Pass"}
    assert result.statuses() == {f"{name}-{form}": forms[form] for name in test_draws.BUGS for form in forms}


def test_the_recorder_is_clean_and_keeps_nothing_of_a_destroyed_device(tree, monkeypatch):
    ended = " ".join(f"{scene} destroy" for scene in ON_LAVAPIPE)
    leaks = {"no_validation": "it destroys the device before its objects", **SUITE}
    suites = {
        "one": {"script": "submits plain"},
        "all": suite_of(ON_LAVAPIPE) | SUITE,
        "ended": leaks | {"script": f"PROGRAM=submits; set -- {ended}{LEAKS}exit 1"},
        "left": leaks | {"script": f"PROGRAM=submits; set -- plain{LEAKS}exit 1"},
    }
    result = build_submits(tree, suites, "-k", "one/one")
    monkeypatch.setattr(layers, "COMPILE", layers.COMPILE + FLAGS)
    monkeypatch.setattr(layers, "compiler_root", with_sanitizers)
    check_scenes(capture(tree, result, "all/all"), ON_LAVAPIPE)
    ended, left = (capture(tree, result, f"{name}/{name}") for name in ("ended", "left"))
    assert ended.capture.dispatches[-1].problems == ("it uses descriptor buffers, which are not captured",)
    assert "sanitized recorder" in ended.test.message
    assert ("kept recorder/" in ended.test.message, "kept recorder/" in left.test.message) == (False, True)
