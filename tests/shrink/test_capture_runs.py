"""Capturing tests that end badly, pass a limit, or share their process; and each kind of runner."""

import hashlib
import json

import pytest

from harness.errors import InputError, PortError
from harness.guest.protocol.capture import Omitted
from tests.shrink.capturing import build_submits, capture, change, words
from tests.support.kernels import add_scale

LISTED = {"list": "printf '%s\\n' plain crash hang uncompilable large indirect", "script": "submits $1"}
PARSED = {"parse": {"start": r"^began (?P<name>\w+)", "result": r"^(?P<status>ok) (?P<name>\w+)"}}


def ends(captured):
    return [(each.sources, each.end) for each in captured.capture.dispatches]


def test_a_crash_is_captured_once_with_the_true_module_whatever_the_baseline_and_the_checks_say(tree):
    files = {"baselines/all-skips.txt": "crash\n"}
    result = build_submits(tree, {"s": LISTED}, "-k", "s/plain", "--check=bounds", files=files)
    captured = capture(tree, result, "s/crash")
    assert (captured.test.status, captured.test.tries) == ("Crash", ())
    assert ends(captured) == [(("point.comp",), "finished"), (("point.comp",), "unfinished")]
    last = captured.capture.dispatches[-1]
    assert (last.push, change(captured, last.addressed[0])) == ("4000000000000000", ([10, 16, 12], None))
    manifest = json.loads((result.folder / result.port()["spirv"]["manifest"]).read_text())
    built = {module["source"]: module["sha256"] for module in manifest["modules"]}
    assert hashlib.sha256(captured.read(last.module)).hexdigest() == built["point.comp"]
    assert len(list((captured.folder / "blobs").iterdir())) == 3


@pytest.mark.long
def test_a_hang_and_a_crash_of_the_compiler_are_captured(tree):
    result = build_submits(tree, {"s": LISTED | {"timeout": 5, "no_validation": "it is meant to fail"}}, "-ks/plain")
    hung = capture(tree, result, "s/hang", "swiftshader")
    assert (hung.test.status, ends(hung)) == ("Timeout", [(("spin.comp",), "unfinished")])
    assert change(hung, hung.capture.dispatches[0].descriptors[0].buffer) == ([1, 2], None)
    died = capture(tree, result, "s/uncompilable", "swiftshader")
    assert (died.test.status, ends(died)) == ("Crash", [(("wide.comp",), "compiling")])


def test_what_lies_past_a_limit_has_its_reason(tree):
    result = build_submits(tree, {"s": LISTED}, "-k", "s/plain")
    few = capture(tree, result, "s/large", most_dispatches=20)
    assert few.capture.omitted == (Omitted(reason="a capture holds at most 20 dispatches", count=30, position=20),)
    assert [words(few, each.descriptors[1].buffer.after)[0] for each in few.capture.dispatches] == list(range(1, 21))
    assert len(list((few.folder / "blobs").iterdir())) == 1 + 1 + 21  # the module, x, and each state of y

    small = capture(tree, result, "s/large", most_bytes=4 * 65536 + 20000)
    assert small.test.status == "Pass"
    whole = [not each.problems for each in small.capture.dispatches]
    assert whole == [True, True, False]
    assert small.capture.dispatches[2].problems == ("some of its data would take the capture past its size limit",)
    (rest,) = small.capture.omitted
    assert (rest.reason, rest.count) == ("a capture holds at most 282,144 bytes", 47)
    assert sum(path.stat().st_size for path in (small.folder / "blobs").iterdir()) <= 282_144


@pytest.mark.long
def test_each_runner_gives_the_dispatches_of_the_one_test(tree):
    files = {
        "tests/test_it.py": "import subprocess, pytest\n"
        "@pytest.mark.parametrize('scene', ['plain', 'indirect'])\n"
        "def test_scene(scene):\n    subprocess.run(['submits', scene], check=True)\n",
        "tests/CTestTestfile.cmake": "add_test(plain submits plain)\nadd_test(indirect submits indirect)\n",
    }
    suites = {
        "batched": LISTED | PARSED | {"list": "echo plain; echo indirect", "script": 'submits "$@"', "batch": 9},
        "unlisted": PARSED | {"script": "submits plain indirect repeated"},
        "py": {"runner": "pytest", "args": ["$TESTSDIR"]},
        "ct": {"runner": "ctest", "setup": 'mkdir -p "$BUILDDIR"; cp "$TESTSDIR"/*.cmake "$BUILDDIR"'},
        "limited": {"script": "submits indirect", "checks": ["limits", "subgroups", "precision"]},
    }
    for suite in (suites["batched"], suites["unlisted"]):
        suite["parse"] = suite["parse"] | {"statuses": {"ok": "Pass"}}
    result = build_submits(tree, suites, files=files)
    names = [f"{t['suite']}/{t['name']}" for t in result.port()["tests"] if "indirect" in t["name"]]
    assert len(names) == 4
    for name in (*names, "limited/limited"):
        captured = capture(tree, result, name)
        assert captured.test.status == "Pass", captured.test
        assert [each.groups[0] for each in captured.capture.dispatches] == [1, 2, 1], name


@pytest.mark.long
def test_a_kernels_case_is_captured_without_its_guarded_copy_and_its_draws_are_counted(tree):
    folder = add_scale(tree)
    tree.edit("recipes/demo/scale/recipe.yaml", '"*.comp"', '["*.comp", "*.vert", "*.frag"]')
    (folder / "src/full.vert").write_text(
        "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }"
    )
    (folder / "src/shade.frag").write_text(
        "#version 450\nlayout(location = 0) out float y;\nvoid main() { y = gl_FragCoord.x; }"
    )
    with (folder / "tests/cases.yaml").open("a") as cases:
        cases.write(
            "  - {name: drawn, vertex: full, fragment: shade, vertices: 3,"
            " images: {y: {format: r32f, shape: [1, 2], expect: '[[0.5, 1.5]]'}}}\n"
        )
    result = tree.build("demo/scale", "--driver=lavapipe")
    captured = capture(tree, result, "kernels/scale")
    (dispatch,) = captured.capture.dispatches
    x, y = (each.buffer for each in dispatch.descriptors)
    floats = [memoryview(captured.read(blob)).cast("f")[:40].tolist() for blob in (x.before, y.after)]  # then guards
    assert (len(set(floats[0])), [2 * value for value in floats[0]]) == (40, floats[1])
    manifest = json.loads((result.folder / result.port()["spirv"]["manifest"]).read_text())
    assert dispatch.module in {module["sha256"] for module in manifest["modules"]}
    drawn = capture(tree, result, "kernels/drawn").capture
    assert (drawn.dispatches, drawn.omitted) == ((), (Omitted(reason="draws are not captured"),))


@pytest.mark.long
def test_what_cannot_be_captured_says_why(tree, tmp_path):
    suites = {
        "s": LISTED | {"drivers": {"swiftshader": "it is too slow there"}},
        "cpu": {"script": "true", "vulkan": "none"},
        "deaf": {"script": "env -u HARNESS_JOURNAL submits plain"},
        "vandal": {"script": 'submits plain; for f in "$HARNESS_JOURNAL"/blobs/*; do ln -sf /etc/hostname "$f"; done'},
    }
    result = build_submits(tree, suites, "-ks/plain", "-kcpu/cpu")
    with pytest.raises(InputError, match="cpu/cpu runs without a Vulkan driver"):
        capture(tree, result, "cpu/cpu")
    with pytest.raises(InputError, match="exists already"):
        capture(tree, result, "s/plain", folder=tmp_path)
    with pytest.raises(PortError, match="its suite leaves that driver out: it is too slow there"):
        capture(tree, result, "s/plain", "swiftshader")
    with pytest.raises(PortError, match="no result of that name"):
        capture(tree, result, "s/absent")
    with pytest.raises(PortError, match="the test has damaged the files of its own capture"):
        capture(tree, result, "vandal/vandal")
    (omitted,) = capture(tree, result, "deaf/deaf").capture.omitted
    assert (omitted.count, "the recorder was not active" in omitted.reason) == (2, True)
