"""`kernels` cases with images, texel buffers, arrays of descriptors, addresses and draws."""

import copy
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from harness.errors import InputError
from harness.guest.kernels.formats import FORMATS
from harness.recipe.tree import load_port
from harness.suites.runners.kernel_cases import load_cases
from tests.support.tree import write

PORT = Path(__file__).with_name("kernel_port")
RECIPE = """
spirv:
  shaders:
    - {sources: ["*.comp", "*.vert", "*.frag", "*.tesc", "*.tese", "*.geom", "*.task", "*.mesh"], target: vulkan1.2}
    - {sources: pair.spvasm}
tests:
  - {name: kernels, runner: kernels, batch: 100}
"""
RIGHT = {case["name"]: case for case in yaml.safe_load((PORT / "tests/right.yaml").read_text())["cases"]}


def changed(name, base, changes):
    """A case of right.yaml with other values for some keys; None removes one."""
    case = copy.deepcopy(RIGHT[base]) | {"name": name}
    for path, value in changes.items():
        *parents, key = path.split("/")
        holder = case
        for parent in parents:
            holder = holder[parent]
        holder.pop(key) if value is None else holder.update({key: copy.deepcopy(value)})
    return case


def add_port(tree, cases=None, shaders=()):
    """Other cases than the right ones run with no checks, so that the case itself must notice what is wrong."""
    recipe = RECIPE.replace("batch: 100", "batch: 100, checks: []") if cases else RECIPE
    folder = tree.add("demo/a", "source: [{path: src}]", recipe)
    shutil.copytree(PORT, folder, dirs_exist_ok=True)
    if cases:
        write(folder, {"tests/right.yaml": yaml.safe_dump({"cases": cases}, sort_keys=False)})
    for name, (source, old, new) in dict(shaders).items():
        text = (PORT / "src" / source).read_text()
        assert old in text
        write(folder, {f"src/{name}{Path(source).suffix}": text.replace(old, new)})
    return folder


def assert_right(result):
    others = {name: status for name, status in result.statuses("swiftshader").items() if status != "Pass"}
    assert others == {"tessellated": "Skip", "meshes": "Skip"}
    mixed = result.test("mixed")
    assert (mixed["dispatches"], mixed["draws"]) == (2, 1)


def test_right_cases_pass(tree):
    add_port(tree)
    assert_right(tree.build("demo/a", "--driver=swiftshader"))


@pytest.mark.long
def test_right_cases_pass_on_both_drivers_under_every_check(tree):
    add_port(tree)
    result = tree.build("demo/a", "--check=all")
    assert_right(result)
    assert set(result.statuses("lavapipe").values()) == {"Pass"}


FAULTY_SHADERS = {
    "short": ("copy.comp", "lessThan(at, size)", "lessThan(at, size - ivec2(1, 0))"),
    "flipped": ("copy.comp", "imageStore(dst, at,", "imageStore(dst, ivec2(at.x, 3 - at.y),"),
    "rgba": ("both.frag", ".bgra", ""),
    "one-off": ("both.frag", "number = base", "number = base + uint(gl_FragCoord.xy == vec2(5.5, 2.5))"),
    "past-texels": ("texels.comp", "i < n", "i <= n"),
    "past-rows": ("rows.comp", "rows[2].v[i] =", "rows[2].v[i + 100000 * (i / 9)] ="),
    "past-chain": ("chain.comp", "i < n", "i <= n"),
    "past-marks": ("marks.frag", "* 4 +", "* 5 +"),
    "small": ("cover.vert", "* 4 - 1", "* 2 - 1"),
    "far": ("cover.vert", "0.5, 1", "2, 1"),
}
GOLDEN = {"images/color": {"shape": [5, 7, 4], "golden": True}}
# By name: the right case that it starts from, its changes, and what its failure says.
WRONG = {
    "short": ("bytes", {"module": "short"}, "dst: 4 of 16 texels never written: x=3, y=0 to 3"),
    "flipped": ("bytes", {"module": "flipped"}, "it is the expected image upside down"),
    "swapped": ("targets", {"fragment": "rgba"}, "it is the expected image with red and blue swapped"),
    "one-off": ("targets", {"fragment": "one-off"}, "number at x=5, y=2 is 213, expected 212"),
    "a-step": ("targets", {"images/src/clear": 0.2, "images/color": {"format": "rgba8", "expect": "src + 1 / 255"}, "tolerance": None}, "35 of 35 texels differ (tolerance: the rounding of rgba8)"),
    "past-texels": ("texels", {"module": "past-texels"}, "doubled: written past its end"),
    "past-rows": ("rows", {"module": "past-rows"}, "difference: written past its end, at index 1034 or beyond"),
    "past-chain": ("addresses", {"module": "past-chain"}, "y: written past its end, at index 10;"),
    "past-marks": ("no-target", {"fragment": "past-marks"}, "marks: written past its end, at 2 places"),
    "pointer": ("addresses", {"buffers/last/expect": "address('x')"}, "last: 1 of 1 elements differ"),
    "uncovered": ("targets", {"vertex": "small"}, "give the image a `clear:` color"),
    "hole": ("targets", {"vertex": "small", **GOLDEN, "images/number": {"shape": [5, 7], "scratch": True}}, "color: 18 of 35 texels never written"),
    "blank": ("targets", {"vertex": "far", **GOLDEN, "images/color/clear": 1, "images/number": {"shape": [5, 7], "scratch": True}}, "color: its picture is what it held before the run"),
    "bright": ("targets", {**GOLDEN, "images/color/format": "rgba16f", "images/src/clear": 2}, "a golden image holds 0 to 1, not 2"),
    "untouched": ("targets", {"images/src/clear": 0.5, "images/color/clear": 0.5}, "color: a shader that left it untouched would pass"),
    "unchecked": ("targets", {"images/number": {"shape": [5, 7]}}, "number: an input was changed in 35 of 35 texels"),
    "no-image": ("targets", {"images/number": None}, "no image for the output number (location 2)"),
    "feedback": ("targets", {"targets": ["src", "number"]}, "uses the image src as a target and in another way too"),
    "sizes": ("targets", {"images/number": {"shape": [4, 4], "scratch": True}}, "color is 7x5 and number is 4x4"),
    "grey": ("targets", {"images/color": {"shape": [5, 7], "golden": True}}, "color has 1 of the 4 channels"),
    "bytes": ("targets", {"images/color/expect": [255, 0, 0, 255], "images/color/shape": [5, 7, 4]}, "cannot hold 255; give 0 to 1"),
    "typo": ("targets", {"images/color/format": "rgba8srgb"}, 'did you mean "rgba8_srgb"?'),
    "integers": ("targets", {"images/src/format": "rgba8ui"}, "gives unsigned integers, but src (binding 0) has float32"),
    "no-count": ("targets", {"vertices": None}, "the draw needs `vertices:`"),
    "no-clear": ("targets", {"blend": "add"}, "`blend` needs something in color to blend with"),
    "stage": ("targets", {"vertex": "paint"}, "paint is a fragment shader, not a vertex shader"),
    "unlinked": ("targets", {"fragment": "paint"}, "paint reads shade (location 0), which cover does not put out"),
    "wild": ("addresses", {"buffers/job": {"shape": 3, "type": "uint64"}, "buffers/x": None, "buffers/y": None, "buffers/last/expect": 1}, "job holds addresses, which cannot be random"),
    "index": ("depth", {"restart": None}, "order has the index 65535, but position has 8 vertices"),
    "attribute": ("depth", {"buffers/tint": None}, "no buffer for the attribute tint (location 1)"),
    "too-many": ("instances", {"instances": 3}, "the draw has 3 instances, but move has 2"),
    "declared": ("kinds", {"images/tally/format": "r32i"}, "the module declares tally (binding 5) as r32ui"),
    "faces": ("kinds", {"images/cubes/shape": [2, 4, 4, 4]}, "takes [layers, 6, height, width, channels]"),
    "shadow": ("kinds", {"images/shadow/sampler": None}, "needs `sampler: {compare: less}`"),
    "smooth": ("kinds", {"images/layers/sampler": {"filter": "linear"}}, "no sampler can filter linearly"),
    "no-sampler": ("unsized", {"samplers": None}, "no sampler for wrap (binding 0)"),
    "idle-sampler": ("unsized", {"images/third/sampler": {"filter": "linear"}}, "its sampler is a separate one"),
    "few": ("rows", {"bind/rows": ["terms"], "buffers/difference": None, "buffers/terms/expect": 1}, "takes 3 and gets 2"),
    "no-buffer": ("texels", {"images": {"colors": {"shape": [10, 4]}}, "buffers/colors": None}, "colors is under `images:`, not `buffers:`"),
    "spare": ("addresses", {"buffers/z": {"shape": 1, "type": "int32"}}, 'the module has no binding "z"'),
    "entry": ("entries", {"steps": [{"module": "pair", "groups": 1}]}, "entry points one, two; choose one with `entry:`"),
}  # fmt: skip
LACKING = {
    "format": ("targets", {"images/color/format": "rgb8_snorm", "images/color/expect": "src[..., :3]"}, "color targets in the format R8G8B8_SNORM"),
    "wide": ("bytes", {"images/src": {"shape": [1, 100000]}}, "a maxImageDimension2D of 100000"),
}  # fmt: skip
CASES = [changed(name, base, changes) for name, (base, changes, _) in (WRONG | LACKING).items()]


def test_each_fault_and_each_mistake_is_named(tree):
    folder = add_port(tree, CASES, FAULTY_SHADERS)
    result = tree.build("demo/a", "--driver=swiftshader", "--update-baseline", code=None)
    said = {name: result.test(name)["message"] for name in WRONG | LACKING}
    assert {name: said[name] for name, (*_, words) in (WRONG | LACKING).items() if words not in said[name]} == {}
    assert {result.test(name)["status"] for name in LACKING} == {"Skip"}
    assert not {"Pass", "Skip", "Crash"} & {result.test(name)["status"] for name in WRONG}
    assert not (folder / "baselines/pictures").exists()

    (picture,) = result.test("one-off")["pictures"]
    expected, got = (np.array(Image.open(result.folder / picture[key])) for key in ("expected", "got"))
    assert np.argwhere((expected != got).reshape(5, 7, -1).any(-1)).tolist() == [[2, 5]]
    assert (result.folder / picture["difference"]).is_file()


def test_a_golden_is_written_and_then_holds_the_shader_to_it(tree):
    scratch = {"images/number": {"shape": [5, 7], "scratch": True}, "images/src/clear": [0.2, 0.4, 1, 1]}
    folder = add_port(tree, [changed("a", "targets", GOLDEN | scratch)])
    tree.edit("recipes/demo/a/recipe.yaml", "spirv:", "drivers: [swiftshader]\nspirv:")
    tree.build("demo/a", "--update-baseline")
    golden = np.array(Image.open(folder / "baselines/pictures/all/kernels/a/color.png").convert("RGBA"))
    assert np.array_equal(golden, np.full((5, 7, 4), [255, 102, 51, 255]))
    tree.edit("recipes/demo/a/src/both.frag", ".bgra", "")
    failed = tree.build("demo/a", "--driver=swiftshader", code=1).test("a")
    assert failed["pictures"][0]["differing_pixels"] == 35
    assert "both.frag" in failed["message"]


@pytest.mark.parametrize(
    ("base", "changes", "message"),
    [
        ("targets", {"vertex": None}, 'a draw needs "vertex" or "mesh"'),
        ("targets", {"module": "copy"}, 'a dispatch has no "vertex"'),
        ("targets", {"groups": 1}, 'a draw with a vertex shader has no "groups"'),
        ("targets", {"topology": "triangle"}, '"triangle" is not valid for "topology"'),
        ("targets", {"targets": ["colour"]}, 'there is no image "colour"'),
        ("targets", {"entry": "main"}, '"entry" of a draw needs the stage of each name'),
        ("targets", {"tess_control": "split"}, '"tess_control" needs "tess_evaluation"'),
        ("targets", {"images/color/golden": True}, 'an image cannot have both "expect" and "golden"'),
        ("targets", {"images/color/flip": 0.1}, '"flip" is for an image with "golden: true"'),
        ("targets", {"images/src/sampler": {"filter": "cubic"}}, '"cubic" is not valid for "filter"'),
        ("targets", {"buffers": {"src": {"shape": 1}}}, '"src" is both an image and a buffer'),
        ("meshes", {"images/color/expect": None}, 'the case "a" checks nothing'),
        ("meshes", {"groups": None}, 'a draw with a mesh shader needs either "threads" or "groups"'),
    ],
)
def test_a_mistake_that_needs_no_module_is_refused_with_its_place(plain_tree, base, changes, message):
    add_port(plain_tree, [changed("a", base, changes)])
    port = load_port(plain_tree.path, "demo/a")
    with pytest.raises(InputError, match=rf"right\.yaml:\d+:\d+: {message}"):
        load_cases(port, port.recipe.tests[0])


@pytest.mark.parametrize("format", FORMATS.values(), ids=str)
def test_a_format_gives_back_what_it_holds_and_starts_an_output_elsewhere(format):
    data = np.random.default_rng(0).bytes(200 * format.size)
    values = format.decode(np.frombuffer(data, format.stored))
    values = np.clip(np.nan_to_num(values), 0, 1) if format.is_depth else values[np.isfinite(values).all(-1)]
    assert (values.shape[1], values.dtype) == (format.channels, format.seen)
    assert np.array_equal(format.decode(format.encode(values)), values)
    assert (format.decode(format.encode(format.far_from(values))) != values).all()


@pytest.mark.parametrize(("name", "low", "high"), [("r16f", 1025 / 2048, 1026 / 2048), ("r8", 77 / 255, 78 / 255)])
def test_a_store_may_give_either_neighbor_unless_the_format_has_the_value(name, low, high):
    def allows(expected, got):
        expected, format = np.array([[expected]], np.float32), FORMATS[name]
        return (abs(expected.astype(float) - np.float32(got)) <= format.rounding(format.step(expected))).all()

    assert allows(high - (high - low) / 1000, low)
    assert allows(low + (high - low) / 1000, high)
    assert not allows(high, low)
    assert not allows(low, high)
