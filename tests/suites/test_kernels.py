import re
import shutil

import numpy as np
import pytest

from harness.guest.probe.scenarios import SCENARIOS
from tests.support.kernels import RECIPE, SCALE, add_scale, cases
from tests.support.tree import TOP, write

FAULTS = {
    "stride": (("x[i] * factor", "x[(2 * i) % n] * factor"), "check strides and offsets"),
    "overrun": (("i < n", "i <= n"), "y: written past its end, at index 40; it has 40 elements"),
    "before": (("* factor;", "* factor; if (i == 0) y[n - 41] = 0;"), "y: written before its start"),
    "far": (("* factor;", "* factor; y[i + 10000000 * n] = 0;"), "y: written past its end, at index 1064 or beyond"),
    "reads": (("* factor;", "* factor + 0.5 * x[int(i) - n];"), "y[0] = nan"),
    "length": (("i < n", "i <= y.length()"), "y: written past its end, at index 40;"),
    "unwritten": (("i < n", "i < n - 1"), "y: 1 of 40 elements never written: y[39]"),
    "renamed": (("factor", "scale"), 'the module has no member "factor"'),
}


def test_each_fault_is_caught_with_a_message_that_leads_to_it(tree):
    shaders = {f"src/{name}.comp": SCALE.replace(*edit) for name, (edit, _) in FAULTS.items()}
    tree.add(
        "demo/scale", RECIPE, files={**shaders, "src/right.comp": SCALE, "tests/cases.yaml": cases("right", *FAULTS)}
    )
    result = tree.build("demo/scale", code=1)
    for driver in ("lavapipe", "swiftshader"):
        assert result.statuses(driver) == {"right": "Pass", **dict.fromkeys(FAULTS, "Fail")}
    for test in (test for test in result.port()["tests"] if test["name"] in FAULTS):
        assert FAULTS[test["name"]][1] in test["message"]
        outside = test["name"] in ("overrun", "before", "far", "reads", "length")
        assert {each["line"] for each in test["findings"] if each["check"] == "bounds"} == ({10} if outside else set())
    assert result.test("right")["dispatches"] == 1
    saved = np.load(result.folder / result.test("stride")["artifacts"][0])
    assert np.array_equal(saved["y.expected"], 2 * saved["x.before"])

    tree.edit("recipes/demo/scale/recipe.yaml", "runner: kernels", "runner: kernels, checks: []")
    unchecked = tree.build("demo/scale", "--driver=swiftshader", code=1)
    assert unchecked.statuses() == result.statuses("swiftshader")
    assert all(words in unchecked.test(name)["message"] for name, (_, words) in FAULTS.items())


# By name: the module, the buffers, and what the failure says.
SMALL = "x: {shape: 40, random: [1e-7, 2e-7]}"
TRIVIAL = {
    "small": ("zeros", SMALL + ", y: {expect: 2 * x, tolerance: {absolute: 1e-6}}", "y: zeros would pass"),
    "dead": ("zeros", "x: {shape: 40}, y: {expect: 'np.maximum(x - 2, 0)'}", "y: its reference is all zeros"),
    "untouched": ("idle", SMALL + ", y: {make: x + 1, expect: x + 1.0001, tolerance: {relative: 1e-3}}", "untouched"),
    "nan": ("scale", "x: {shape: 40, make: nan}, y: {expect: 2 * x}", "y: its reference is all NaN or infinity"),
    "infinite": ("scale", "x: {shape: 40, make: inf}, y: {expect: 2 * x}", "y: its reference is all NaN or infinity"),
    "declared": ("declared", "x: {shape: 40}, y: {expect: 2 * x}, z: {shape: 40}", "z: it is an output that was not"),
    "stored": ("stored", "x: {shape: 40}, y: {expect: 2 * x}, z: {shape: 40}", "z: it is an output that was not"),
}
MEANT = {
    "cleared": ("zeros", "x: {shape: 40}, y: {shape: 40, expect: 0}"),
    "propagated": ("scale", "x: {shape: 40, make: nan}, y: {shape: 40, expect: nan}"),
    "clipped": ("zeros", "x: {shape: 40}, y: {expect: 'np.maximum(x - 2, 0)', trivial: all are below the bias}"),
    "unused": ("stored", "x: {shape: 40}, y: {expect: 2 * x}, z: {shape: 40, trivial: only for short inputs}"),
    "input": ("read", "x: {shape: 40}, y: {expect: 2 * x}"),
}


@pytest.mark.parametrize("table", [TRIVIAL, MEANT], ids=["by accident", "on purpose"])
def test_a_case_that_cannot_fail_is_red_unless_it_means_it(tree, table):
    third = SCALE.replace("void main", "layout(binding = 2) buffer Z { float z[]; };\nvoid main")
    shaders = {
        "scale": SCALE,
        "zeros": SCALE.replace("x[i] * factor", "0"),
        "idle": SCALE.replace("i < n", "n < 0"),
        "read": SCALE.replace("readonly ", ""),
        "declared": third.replace("buffer Z", "writeonly buffer Z"),
        "stored": third.replace("* factor;", "* factor; if (n < 4) z[i] = 1;"),
    }
    text = "cases:\n" + "".join(
        f"  - {{name: {name}, module: {module}, threads: 40, push: {{n: 40, factor: 2}}, buffers: {{{buffers}}}}}\n"
        for name, (module, buffers, *_) in table.items()
    )
    tree.add("demo/a", RECIPE, files={"tests/cases.yaml": text, **{f"src/{k}.comp": v for k, v in shaders.items()}})
    result = tree.build("demo/a", "--driver=swiftshader", code=None)
    assert result.statuses() == dict.fromkeys(table, "Pass" if table is MEANT else "Fail")
    for name, (_, _, *said) in table.items():
        assert all(words in result.test(name)["message"] for words in [*said, "`trivial: REASON`"] if said)


def test_the_drafted_tolerance_follows_the_size_of_the_values(tree, tmp_path):
    write(tmp_path, {"scale.comp": SCALE.replace("* factor", "* factor * 1e-7")})
    tree.run("new", "--shader", tmp_path / "scale.comp")
    write(tree.path, {"recipes/misc/scale/tests/cases.py": "def expected_y(x):\n    return x.astype(float) / 1e7\n"})
    words = ("misc/scale", "--driver=swiftshader", "-k", "kernels/")
    assert tree.build(*words).statuses() == {"scale": "Pass"}
    tree.edit("recipes/misc/scale/src/scale.comp", "1e-7", "0")
    assert "elements differ" in tree.build(*words, code=1).test("scale")["message"]


def test_buffers_from_files_and_literals(tree):
    text = "cases:\n" + "".join(
        f"  - {{name: {name}, module: scale, threads: 3, push: {{n: 3, factor: 2}}, buffers: {{x: {{{x}}}, y: {{expect_file: y.npy}}}}}}\n"
        for name, x in {
            "literal": "values: [1, 2, 3]",
            "npy": "file: x.npy",
            "raw": "file: x.bin",
            "made": "make: 'np.arange(1, 4)'",
        }.items()
    )
    folder, x = add_scale(tree), np.array([1, 2, 3], np.float32)
    write(folder, {"tests/cases.yaml": text, "tests/x.bin": x.tobytes()})
    np.save(folder / "tests/x.npy", x)
    np.save(folder / "tests/y.npy", 2 * x)
    assert tree.build("demo/scale", "--driver=swiftshader").statuses() == dict.fromkeys(
        ("literal", "npy", "raw", "made"), "Pass"
    )


def test_the_example_in_the_docs(tree):
    page = (TOP / "docs/kernels.md").read_text()
    files = dict(re.findall(r"`(recipes/math/saxpy/\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL))
    assert sum(text.count("\n") for name, text in files.items() if name.endswith(".yaml")) <= 20
    write(tree.path, files)
    assert [test["status"] for test in tree.build("math/saxpy").port()["tests"]] == ["Pass", "Pass"]


def test_new_makes_a_port_of_one_shader(tree, tmp_path):
    write(tmp_path, {"scale.comp": SCALE})
    tree.run("new", "--shader", tmp_path / "scale.comp")
    draft = tree.build("misc/scale", "--driver=swiftshader", code=1).port()["tests"]
    assert [test["status"] for test in draft] == ["Pass", "Fail"]
    assert "say in this function what y must hold" in draft[1]["message"]
    write(tree.path, {"recipes/misc/scale/tests/cases.py": "def expected_y(x):\n    return x\n"})
    tree.build("misc/scale", "--driver=swiftshader")


AWKWARD = """#version 450
layout(local_size_x_id = 0) in;
struct Body { vec4 place; vec4 speed; };
readonly layout(binding = 0) buffer In { Body n[]; };
layout(binding = 1) writeonly buffer Out { vec3 lambda[]; };
layout(binding = 2) uniform U { float step; uint count; } u;
layout(push_constant) uniform P { highp int first, last; float w[3]; mat2x3 m; layout(offset = 64) bool on; } p;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < u.count && p.on)
        lambda[i] = n[i].speed.xyz * u.step * p.w[2] * p.m[1];
}
"""


def test_a_draft_needs_only_its_reference_whatever_the_declarations(tree, tmp_path):
    write(tmp_path, {"move.comp": AWKWARD})
    tree.run("new", "--shader", tmp_path / "move.comp")
    reference = "import numpy as np\ndef expected_lambda_(n, lambda_):\n    return np.c_[n[:, 4:7], lambda_[:, 3]]\n"
    write(tree.path, {"recipes/misc/move/tests/cases.py": reference})
    assert tree.build("misc/move", "--driver=swiftshader", "-k", "kernels/").statuses() == {"move": "Pass"}


@pytest.mark.long
def test_a_sample_of_the_shipped_kernels_on_all_three_drivers(tree):
    shutil.copytree(TOP / "recipes/math/kernels", tree.path / "recipes/math/kernels")
    chosen = ["kernels/conv1d*fp16pa,pack=1to4*", "kernels/*X=8,ROWS=2,STRIDE=2,BIAS=1,RELU6=1", "kernels/*empty-rows"]
    drivers = [f"--driver={name}" for name in ("lavapipe", "lavapipe-next", "swiftshader")]
    result = tree.build("math/kernels", *drivers, *(f"-k{pattern}" for pattern in chosen))
    assert set(result.statuses("lavapipe-next").values()) == {"Pass"}
    assert list(result.statuses("swiftshader").values()).count("Skip") == 8
    assert " ms beside " in result.test("sparse-im2col/filter=empty-rows")["message"]
    assert "conv3x3.FP16=1,X=1,ROWS=1,STRIDE=1,BIAS=0,RELU6=0 is refused by the compiler" in result.log()


@pytest.mark.parametrize(("driver", "works"), [("lavapipe-next", True), ("swiftshader", False)])
def test_probe_checks_its_results_and_tells_unsupported_from_failed(tree, driver, works):
    names = ["fp32-vec4", "int32-scalar", "int8-dotprod", "copy-d2h", "int64-vec4", "fp16-matrix", "int8-matrix"]
    found = tree.run("probe", "--driver", driver, "--json", "--peak", *names).json
    rates = found["drivers"][0]["peak"]
    assert [rate["status"] for rate in rates] == ["ok"] * 4 + ["ok" if works else "unsupported"] * 3
    assert found["drivers"][0]["features"]["cooperativeMatrix"] is works
    assert len(SCENARIOS) == 23


def test_probe_prints_vkpeaks_lines_and_catches_a_wrong_kernel(tree):
    assert re.search(
        r"^fp32-scalar  = \d+\.\d\d GFLOPS$",
        tree.run("probe", "--driver=swiftshader", "--peak", "fp32-scalar").stdout,
        re.MULTILINE,
    )
    modules = next(tree.cache.glob("entries/probe/*/*/fp32-scalar.spv")).parent
    shutil.copytree(modules, wrong := tree.path / "wrong")
    shutil.copyfile(wrong / "int32-scalar.spv", wrong / "int8-dotprod.spv")
    from harness.store.cache import Cache

    cache = Cache(tree.cache.parent)
    with cache.scratch() as folder:
        shutil.copytree(wrong, folder, dirs_exist_ok=True)
        cache.put("probe", modules.parent.name, folder)
    assert (
        "int8-dotprod = failed (thread 0 computed"
        in tree.run("probe", "--driver=swiftshader", "--peak", "int8-dotprod", code=1).stdout
    )
