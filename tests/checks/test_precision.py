"""The check `precision` on real drivers. The corpus has its everyday bugs."""

import json

import pytest

from harness.guest.instrument.assemble import Request, instrument
from harness.guest.module.binary import Instruction, Module
from harness.guest.module.editor import text_words
from harness.guest.module.tables.grammar import Decoration, ExecutionMode, ExecutionModel, Op

SHADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : enable
#extension GL_EXT_spirv_intrinsics : enable
{head}
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X {{ {x} x[]; }};
layout(binding = 1) writeonly buffer Y {{ {y} y[]; }};
void main()
{{
    uint i = gl_GlobalInvocationID.x;
    {body}
}}
"""
BODY = 11  # its line
REFERENCES = """
import numpy as np

EDGES = [0, 1, 2049, 2051, 65504, 65519, 65520, 1e9, np.inf, 2.0**-14, 6e-5, 2.0**-24, 1e-7, 1e-9, 1 + 2.0**-11, 0.1]

def edges():
    return np.array([sign * scale * each for sign in (1, -1) for scale in (1, 0.7) for each in EDGES], np.float32)

def half(values):
    with np.errstate(over="ignore"):
        return values.astype(np.float16)

def toward_zero(values):
    nearest = half(values)
    return np.where(abs(nearest) > abs(values), np.nextafter(nearest, np.float16(0)), nearest)

def flushed(values, smallest=2.0**-14):
    return np.where(abs(values) < smallest, 0, values)
"""
ROUND_TO_EVEN = 'spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 16);'
HALVES = "half(np.linspace(1, 90, 64))"
NORMAL = "flushed(edges(), 1e-4)"


def case(body, make, expect, *, x="float", y="float", head="", tolerance=None):
    buffers = {"x": {"shape": 64, "make": make}, "y": {"shape": 64, "expect": expect}}
    more = {"tolerance": tolerance} if tolerance else {}
    return SHADER.format(head=head, x=x, y=y, body=body), {"threads": 64, "buffers": buffers, **more}


# These expect, to the bit, what a change should give. So they fail at first, and pass only if it gives that.
EXACT = {
    "mediump": ("16 bits", case("mediump float v = x[i]; y[i] = v;", "edges()", "flushed(half(x))")),
    "signed": (
        "16 bits",
        case("mediump int v = x[i]; y[i] = v;", "np.arange(-32, 32) * 4099", "x.astype(np.int16)", x="int", y="int"),
    ),
    "unsigned": (
        "16 bits",
        case("mediump uint v = x[i]; y[i] = v;", "np.arange(64) * 4099", "x & 0xffff", x="uint", y="uint"),
    ),
    "pack": (
        "toward zero",
        case("y[i] = packHalf2x16(vec2(x[i], 0));", NORMAL, "toward_zero(x).view(np.uint16)", y="uint"),
    ),
    "product": (
        "toward zero",
        case("y[i] = float(float16_t(x[i]) * 3.0hf);", HALVES, "toward_zero(x * 3)"),
    ),
    "down": ("nearer to zero", case("y[i] = 7.0 / x[i];", "np.arange(64) * 2 + 3", "np.nextafter(7 / x, 0 * x)")),
    "up": ("farther from", case("y[i] = 5.0 / x[i];", "np.arange(64) * -2 - 3", "np.nextafter(5 / x, 9 * x)")),
}
FAULTY = {
    "round-trip": (
        "toward zero",
        case(
            "y[i] = unpackHalf2x16(packHalf2x16(vec2(x[i]))).x;",
            "np.arange(64) + 1024.9",
            "x",
            tolerance={"absolute": 0.2},
        ),
    ),
    "half-quotient": (
        "nearer to zero",
        case("y[i] = floor(float(float16_t(x[i]) / 3.0hf));", "np.arange(64) * 3", "x / 3"),
    ),
    "mediump-quotient": (
        "nearer to zero",
        case("mediump float v = x[i]; y[i] = floor(v / 3.0);", "np.arange(64) * 3", "x / 3"),
    ),
    "half-denormal": (
        "flushed",
        case("y[i] = float(float16_t(x[i]) * 0.0009765625hf);", "np.arange(64) / 1024", "x / 1024"),
    ),
    "single-denormal": (
        "flushed",
        case("precise float v = x[i] * x[i]; y[i] = v;", "np.arange(64) * 2.0**-70", "x * x"),
    ),
    "matrix": (
        "16 bits",
        case("mediump mat2 m = mat2(x[i]); y[i] = (m * m)[1][1];", "np.arange(64) * 8", "x * x"),
    ),
    "tanh": (
        "through exp",
        case("y[i] = tanh(x[i]);", "np.arange(64) * 4", "np.tanh(x)", tolerance={"absolute": 1e-3}),
    ),
}
SOUND = {
    "power-of-two": case("y[i] = x[i] / float(1 << i % 8);", "flushed(edges())", "x / 2 ** (np.arange(64) % 8)"),
    "zero-and-infinity": case("y[i] = x[i] / 3.0 + 1.0;", "np.tile([0, np.inf], 32)", "x + 1"),
    "representable": case("y[i] = float(float16_t(x[i]) * 2.0hf);", HALVES, "x * 2"),
    "rounding-mode": case("y[i] = float(float16_t(x[i]) * 3.0hf);", HALVES, "half(x * 3)", head=ROUND_TO_EVEN),
    "marked-pack": case(
        "mediump vec2 v = vec2(x[i]); y[i] = packHalf2x16(v);",
        HALVES,
        "half(x).view(np.uint16).astype(int) * 0x10001",
        y="uint",
    ),
    "precise": case("precise float v = (x[i] + 8388608.0) - 8388608.0; y[i] = v;", "np.arange(64) + 0.25", "x - 0.25"),
}
WRONG = case("y[i] = x[i] / 3.0;", "np.arange(64)", "x")


@pytest.mark.long
def test_each_change_is_exact_is_named_with_its_line_and_spares_what_is_fixed(tree):
    cases = {name: each for name, (_, each) in (EXACT | FAULTY).items()} | SOUND | {"wrong": WRONG}
    files = {f"src/{name}.comp": shader for name, (shader, _) in cases.items()}
    files["tests/cases.py"] = REFERENCES
    files["tests/cases.yaml"] = json.dumps(
        {"cases": [{"name": name, "module": name, **keys} for name, (_, keys) in cases.items()]}
    )
    recipe = """
        spirv: {shaders: [{sources: "*.comp", target: vulkan1.2}]}
        tests: [{name: kernels, runner: kernels, checks: [precision]}]
    """
    tree.add("demo/precision", recipe, files=files)
    result = tree.build("demo/precision", "--driver", "lavapipe", code=1)
    tests = {test["name"]: test for test in result.port()["tests"]}
    overflow = tests["pack"]["findings"].pop(0)  # some of its inputs lie beyond fp16
    assert (overflow["line"], "too large for fp16" in overflow["message"]) == (BODY, True)
    for name, (words, _) in (EXACT | FAULTY).items():
        found = [(each["check"], each["file"], each["line"]) for each in tests[name]["findings"]]
        assert found == [("precision", f"{name}.comp", BODY)], tests[name]["message"]
        message = tests[name]["findings"][0]["message"]
        assert message.startswith("the test passes only when" if name in EXACT else "the test fails when"), name
        assert words in message, name
    assert {name: tests[name]["message"] for name in SOUND if tests[name]["status"] != "Pass"} == {}
    assert (tests["wrong"]["status"], tests["wrong"]["findings"], tests["wrong"]["unchecked"]) == ("Fail", [], [])


@pytest.mark.parametrize(
    ("declaration", "changes"),
    [
        (Instruction(Op.Nop), ["flush", "rtz"]),
        (Instruction(Op.ExecutionMode, (1, ExecutionMode.DenormPreserve, 16)), ["rtz"]),
        (Instruction(Op.ExecutionMode, (1, ExecutionMode.RoundingModeRTE, 32)), ["flush", "rtz"]),
        (Instruction(Op.Decorate, (8, Decoration.FPRoundingMode, 0)), ["flush"]),
    ],
)
def test_a_conversion_is_changed_only_in_what_its_module_leaves_open(declaration, changes):
    """No software driver can run the first of these modes. A module with no change reaches the driver as it is."""
    declarations = (
        Instruction(Op.EntryPoint, (ExecutionModel.GLCompute, 1, *text_words("main"))),
        declaration,
        Instruction(Op.TypeVoid, result=2),
        Instruction(Op.TypeFunction, (2,), result=3),
        Instruction(Op.TypeFloat, (32,), result=4),
        Instruction(Op.TypeFloat, (16,), result=5),
        Instruction(Op.ConstantNull, (), 4, 6),
    )
    main = (
        *(Instruction(Op.Function, (0, 3), 2, 1), Instruction(Op.Label, result=7)),
        *(Instruction(Op.FConvert, (6,), 5, 8), Instruction(Op.Return), Instruction(Op.FunctionEnd)),
    )
    code = Module((1, 5), 0, 9, declarations, main).to_bytes()

    def is_changed(change):
        request = Request(model=ExecutionModel.GLCompute, entry="main", checks=(), variation=f"precision:{change}")
        return bool(instrument(code, request).code)

    assert list(filter(is_changed, ("mediump", "exp", "flush", "rtz", "down", "up", "tanh"))) == changes
