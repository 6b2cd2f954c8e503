"""`harness shrink` on small ports with planted faults."""

import json
import shutil
import signal

import pytest

from tests.shrink.planted import (
    CASE,
    HEAD,
    ORIGIN,
    assembly_of,
    break_build,
    case_of,
    chain,
    each,
    plant,
    program_of,
    shrink,
)
from tests.support.standalone import lab  # noqa: F401

BOTH = "[lavapipe, swiftshader]"
# The drivers have subgroups of 8 and 4.
ON_SWIFTSHADER = HEAD.replace("450\n", "450\n#extension GL_KHR_shader_subgroup_basic : require\n")
IS_SWIFTSHADER = "float(gl_SubgroupSize == 4)"


def test_a_wrong_value_in_the_second_of_three_dispatches_with_no_step_out_of_bounds(tree):
    """The second shader also reads x[40], whose value does not matter. lavapipe would let a step cut that off."""
    shaders = {"first": each("x[i] + 1"), "second": each("x[i] * 3 + min(x[40], 0)"), "third": each("x[i] - 2")}
    plant(tree, shaders, chain(*shaders, expect="(a + 1) * 3 - 2"), suite="env: {GALLIVM_PERF: nopt}")
    break_build(tree, "src/second.comp", "* 3", "* 3.01")
    answer, written = shrink(tree)
    assert (answer["outcome"], answer["compared"], answer["complete"]) == ("found", "builds", True)
    assert (answer["dispatch"], answer["dispatches"], answer["shaders"]) == (2, 3, ["second.comp"])
    assert answer["good"]["run"] < answer["bad"]["run"]
    assert answer["steps_refused"]["bounds"] > 0
    assert (answer["before"]["invocations"], answer["after"]["invocations"], answer["after"]["nonzero"]) == (64, 1, 1)
    assert answer["after"]["bytes"] == 8
    assert "3.00999999" in assembly_of(written)
    assert "FMin" not in assembly_of(written)
    assert json.loads((written.path / "shrink.json").read_text()) == answer | {"folder": None}
    assert "two builds" in (report := (written.path / "report.md").read_text())
    assert "GALLIVM_PERF=nopt ./a.out" in report

    shutil.rmtree(tree.path / "recipes")
    test = written.build("shrunk/case", code=1).test("second")
    assert (test["status"], test["findings"], test["dispatches"]) == ("Fail", [], 1)
    assert "y: 1 of 1 elements differ" in test["message"]
    written.edit(f"{CASE}/src/second.spvasm", "%float 3.00999999", "%float 3")
    written.build("shrunk/case")

    refusal = tree.run("shrink", "latest", "-k", "it", "-o", written.path, code=2).stderr
    assert "second.spvasm: is not as `harness shrink` wrote it" in refusal


def test_a_crash_needs_no_good_side(tree):
    far = "#version 450\nlayout(binding = 0) buffer B { int v[4]; };\nvoid main() { v[1] = v[v[0]] + v[2] * v[3]; }\n"
    buffers = {"v": {"values": [1 << 28, 1, 2, 3], "expect": [0, 0, 0, 1]}}
    plant(tree, {"far": far}, {"module": "far", "groups": 5, "buffers": buffers}, "[swiftshader]")
    assert tree.build(ORIGIN, code=1).test("it")["status"] == "Crash"
    answer, written = shrink(tree, "--time-limit=5")
    assert (answer["outcome"], answer["symptom"], answer["after"]["workgroups"]) == ("found", "crashes", 1)
    assert "SIGSEGV" in answer["message"]
    assert answer["findings"][0].startswith("bounds: ")
    assert written.build("shrunk/case", code=1).test("far")["status"] == "Crash"


@pytest.mark.long
def test_an_image_and_a_sampler(engine, tree, lab):  # noqa: F811
    picture = """#version 450
        layout(local_size_x = 4, local_size_y = 4) in;
        layout(binding = 0) uniform sampler2D photo;
        layout(binding = 1, rgba8) writeonly uniform image2D negative;
        void main()
        {
            vec2 center = (gl_GlobalInvocationID.xy + 0.5) / imageSize(negative);
            imageStore(negative, ivec2(gl_GlobalInvocationID), 1 - textureLod(photo, center + 1, 1));
        }
    """
    photo = {"shape": [16, 24, 4], "format": "rgba16f", "levels": ["small"], "sampler": {"address": "repeat"}}
    case = {"module": "invert", "threads": [12, 8], "images": {"photo": photo, "negative": {"expect": "1 - small"}}}
    case |= {"let": {"small": "rng.uniform(0.3, 0.7, (8, 12, 4))"}, "tolerance": {"absolute": 0.01}}
    plant(tree, {"invert": picture}, case)
    break_build(tree, "src/invert.comp", "1 - texture", "0.9 - texture")
    answer, written = shrink(tree)
    assert (answer["wrong"]["name"], answer["wrong"]["index"][:2]) == ("negative", [0, 0])
    assert answer["after"]["invocations"] == 1
    assert [each["address"][0] for each in case_of(written)["samplers"].values()] == ["repeat"]
    assert "negative: 1 of 96 texels differ" in written.build("shrunk/case", code=1).test("invert")["message"]
    assert lab.run(program_of(lab, written)).code == 1


@pytest.mark.long
def test_two_drivers_past_harmless_differences_and_under_a_baseline(tree, lab):  # noqa: F811
    """The first dispatch differs only in its padding, and the second by far less than the third."""
    shaders = {
        "padded": each("x[i] > 100 ? sin(x[i]) : x[i]"),
        "sine": each("sin(x[i])"),
        "wrong": each(f"x[i] * 2 + {IS_SWIFTSHADER}", ON_SWIFTSHADER),
    }
    padded = {"make": "np.where(np.arange(64) < 60, rng.uniform(0.5, 2, 64), 61000)"}
    case = chain(*shaders, expect="2 * np.sin(np.where(a > 100, np.sin(a), a))", x=padded, tolerance={"absolute": 0.1})
    plant(tree, shaders, case, BOTH, others=[chain("padded", expect="a", name="fine")])
    tree.build(ORIGIN, "--update-baseline")
    assert tree.build(ORIGIN).statuses("swiftshader") == {"it": "ExpectedFail", "fine": "Pass"}
    answer, written = shrink(tree, "--time-limit=10")
    assert (answer["dispatch"], answer["compared"], answer["bad"]["driver"]) == (3, "drivers", "swiftshader")
    passed_over = [note for note in answer["notes"] if note.startswith("Passed over")]
    assert ["as padding is" in note for note in passed_over] == [True, False]
    assert [each.partition(":")[0] for each in answer["findings"]] == ["subgroups"]
    built = written.build("shrunk/case", code=1)
    assert (built.statuses("swiftshader"), built.statuses("lavapipe")) == ({"wrong": "Fail"}, {"wrong": "Pass"})

    answer, written = shrink(tree, "--tolerance=1e-6", "--time-limit=20")
    assert answer["shaders"] == ["sine.comp"]
    assert " Sin " in assembly_of(written)
    program = program_of(lab, written)
    assert [lab.run(program, driver).code for driver in ("swiftshader", "lavapipe")] == [1, 0]


@pytest.mark.long
def test_the_other_usual_driver_is_tried_and_packed_halves_have_their_own_tolerance(tree):
    packed = HEAD.replace("float y[]", "uint y[]")
    shaders = {"halves": each("packHalf2x16(vec2(x[i], x[i] * (1 + 0.1 * float(gl_SubgroupSize == 8))))", packed)}
    shaders = {"halves": shaders["halves"].replace("450\n", "450\n#extension GL_KHR_shader_subgroup_basic : require\n")}
    y = {"type": "float16", "expect": "np.repeat(x, 2)", "tolerance": {"relative": 2e-3}}
    x = {"shape": 64, "random": [1, 2]}
    plant(tree, shaders, {"module": "halves", "threads": 64, "buffers": {"x": x, "y": y}})
    tree.build(ORIGIN, code=1)
    answer, written = shrink(tree, "--time-limit=0")
    assert (answer["good"]["driver"], answer["complete"], answer["steps_tried"]) == ("swiftshader", False, 0)
    assert answer["wrong"]["index"][0] % 2 == 1
    assert case_of(written)["buffers"]["y"]["type"] == "float16"


@pytest.mark.long
def test_a_build_with_fewer_dispatches_and_other_bindings(tree):
    fused = each("(x[i] + w[i]) * 3.1", HEAD + "layout(binding = 2) readonly buffer W { float w[]; };\n")
    shaders = {"first": each("x[i] + 1"), "second": each("x[i] * 3"), "fused": fused}
    plant(tree, shaders, chain("first", "second", expect="(a + 1) * 3"))
    tree.build(ORIGIN)
    case = chain("fused", expect="(a + 1) * 3")
    plant(tree, shaders, case | {"buffers": case["buffers"] | {"w": {"shape": 64, "values": 1}}})
    tree.build(ORIGIN, code=1)
    answer, written = shrink(tree, "--time-limit=10")
    assert (answer["outcome"], answer["shaders"], answer["compared"]) == ("found", ["fused.comp"], "builds")
    written.edit(f"{CASE}/src/fused.spvasm", "%float 3.0999999", "%float 3")
    written.build("shrunk/case")


@pytest.mark.long
def test_a_wrong_constant_from_the_host_and_buffer_addresses(tree, lab):  # noqa: F811
    pointers = """#version 450
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x = 16) in;
        layout(buffer_reference) buffer Floats { float v[]; };
        layout(buffer_reference) buffer Job { Floats source; Floats target; };
        layout(push_constant) uniform P { Job job; };
        layout(constant_id = 3) const float factor = 1;
        void main() { job.target.v[gl_GlobalInvocationID.x] = factor * job.source.v[gl_GlobalInvocationID.x]; }
    """
    buffers = {"job": {"members": {"source": "x", "target": "y"}}, "x": {"shape": 64}, "y": {"expect": "2 * x"}}
    case = {"module": "scale", "threads": 64, "push": {"job": "job"}, "spec": {"factor": 2}, "buffers": buffers}
    plant(tree, {"scale": pointers}, case)
    break_build(tree, "tests/cases.yaml", "factor: 2", "factor: 3")
    answer, written = shrink(tree, "--time-limit=20")
    assert "1 of 4 elements differ" in lab.run(program_of(lab, written)).text
    assert float(answer["wrong"]["got"]) == pytest.approx(1.5 * float(answer["wrong"]["expected"]))
    assert answer["after"]["invocations"] == 1
    assert "specialization constants. The module is the same" in " ".join(answer["notes"])


@pytest.mark.long
def test_a_hang(tree):
    endless = "#version 450\nlayout(binding = 0) buffer B { uint v[2]; };\n"
    endless += "void main() { uint n = v[0]; while (n != v[1]) n += 2; v[0] = n; }\n"
    case = {"module": "endless", "groups": 1, "buffers": {"v": {"values": [2, 1], "expect": [1, 1]}}}
    plant(tree, {"endless": endless}, case, "[swiftshader]", "timeout: 4")
    assert tree.build(ORIGIN, code=1).test("it")["status"] == "Timeout"
    answer, _ = shrink(tree)
    assert (answer["outcome"], answer["symptom"]) == ("found", "hangs")


@pytest.mark.long
def test_an_interrupt_leaves_the_best_case_so_far(tree):
    long = " + ".join(f"cos(x[i] * {number})" for number in range(2, 60))
    plant(tree, {"long": each(f"x[i] * 3 + 1e-9 * ({long})")}, chain("long", expect="a * 3"))
    break_build(tree, "src/long.comp", "x[i] * 3 +", "x[i] * 4 +")
    process = tree.start("shrink", "latest", "-k", "it", "-o", out := tree.path / "out", "--json")
    assert any("smaller buffers" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    result = tree.finish(process)
    assert (result.code, result.json["outcome"], result.json["after"]["invocations"]) == (130, "interrupted", 1)
    assert tree.run("--tree", out, "build", "shrunk/case", "--json", code=1).test("long")["status"] == "Fail"


@pytest.mark.long
def test_it_says_why_there_is_nothing_to_cut_down(tree):
    plant(tree, {"double": each("x[i] * 2")}, chain("double", expect="a * 3"))
    tree.build(ORIGIN, code=1)
    answer, written = shrink(tree, code=1)
    assert (answer["outcome"], written) == ("no-good-side", None)

    tree.edit(f"recipes/{ORIGIN}/tests/cases.yaml", "a * 3", "a * 2")
    break_build(tree, "tests/cases.yaml", "a * 2", "a * 5")
    answer, _ = shrink(tree, code=1)
    assert (answer["outcome"], "on the host's side" in answer["message"]) == ("no-difference", True)

    tree.edit(f"recipes/{ORIGIN}/tests/cases.yaml", "a * 5", "no_such_name")
    tree.build(ORIGIN, code=1)
    assert shrink(tree, code=1)[0]["outcome"] == "no-dispatch"

    plant(tree, {"double": each("x[i] * 2 + min(x[i + 1], 0)")}, chain("double", expect="a * 2"))
    tree.edit(f"recipes/{ORIGIN}/src/double.comp", "x[i + 1]", "abs(sqrt(-1 - x[i])) > 1e9 ? 1 : 0")
    tree.build(ORIGIN, "--check=undefined", code=1)
    answer, _ = shrink(tree, code=1)
    assert (answer["outcome"], "finding" in answer["hint"]) == ("not-reproducible", True)
