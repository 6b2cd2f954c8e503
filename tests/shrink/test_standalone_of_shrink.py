"""The program that `harness shrink` really writes shows the fault where the test did."""

# ruff: noqa: F811

import pytest

from harness.jail.headers import compiler_of
from tests.shrink.planted import ORIGIN, chain, each, plant, shrink
from tests.support.standalone import STRICT, lab  # noqa: F401 (a fixture)

VERSION = "#version 450\n#extension GL_EXT_buffer_reference : require\n"
SINE = each("sin(x[i])"), chain("it", expect="np.sin(a)")
CRASH = (
    VERSION + "layout(binding = 0) buffer B { int v[4]; };\nvoid main() { v[1] = v[v[0]]; }\n",
    {"module": "it", "groups": 2, "buffers": {"v": {"values": [1 << 28, 1, 2, 3], "expect": [1 << 28, 0, 2, 3]}}},
)
ADDRESSES = (
    VERSION
    + """layout(buffer_reference, buffer_reference_align = 4) buffer F { float v[]; };
    layout(push_constant) uniform P { F from; F to; };
    void main() { to.v[gl_WorkGroupID.x] = sin(from.v[gl_WorkGroupID.x]); }
    """,
    {
        "module": "it",
        "groups": 4,
        "push": {"from": "a", "to": "z"},
        "buffers": {
            "a": {"values": [0.5, 1, 2, 3], "type": "float32"},
            "z": {"type": "float32", "expect": "np.sin(a)"},
        },
        "tolerance": {"relative": 1e-5},
    },
)
LEVELS = (
    VERSION
    + """layout(set = 1, binding = 0) uniform sampler2D a;
    layout(binding = 1, rgba32f) writeonly uniform image2D z;
    void main() { imageStore(z, ivec2(gl_WorkGroupID), sin(texelFetch(a, ivec2(gl_WorkGroupID), 1))); }
    """,
    {
        "module": "it",
        "groups": [2, 2],
        "let": {"small": "rng.integers(1, 9, (2, 2, 4)) / 4"},
        "images": {
            "a": {"shape": [4, 4, 4], "format": "rgba16f", "levels": ["small"]},
            "z": {"expect": "np.sin(small)"},
        },
        "tolerance": {"relative": 1e-5},
    },
)


@pytest.mark.long
@pytest.mark.parametrize(
    ("shader", "case"), [SINE, CRASH, ADDRESSES, LEVELS], ids=["sine", "crash", "addresses", "levels"]
)
def test_it_fails_on_the_bad_driver_alone(tree, lab, shader, case):
    plant(tree, {"it": shader}, case, "[lavapipe, swiftshader]")
    tree.build(ORIGIN, code=1)
    answer, written = shrink(tree, "--time-limit=5", "--driver=swiftshader")
    text = (written.path / "repro.c").read_text()
    folder = lab.made(compiler_of(lab.jail), "repro.c", text, f"cc {STRICT} repro.c -lvulkan -lm")
    good, bad = (lab.run(folder, driver) for driver in ("lavapipe", "swiftshader"))
    assert (good.code, bad.code) == (0, 1), bad.text
    report = (written.path / "report.md").read_text()
    assert str(tree.path.parent) not in report + text
    if answer["wrong"]:
        assert f"| {answer['wrong']['expected']} | {answer['wrong']['got']} |" in report
        assert "- `sin`: " in report
