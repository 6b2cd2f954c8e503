"""Each rewritten subgroup operation gives what NumPy does, at every size, on both drivers."""

from pathlib import Path

import pytest

from tests.checks.subgroups import reference

HERE = Path(reference.__file__).parent
RECIPE = """
spirv: {shaders: [{sources: "*.comp", target: vulkan1.1}]}
tests: [{name: kernels, runner: kernels, checks: [subgroups], env: {GALLIVM_PERF: nopt}}]
"""
EXTENSIONS = [
    *(f"KHR_shader_subgroup_{name}" for name in ("vote", "ballot", "arithmetic", "shuffle", "shuffle_relative")),
    *(f"KHR_shader_subgroup_{name}" for name in ("quad", "clustered", "rotate")),
    *(f"EXT_shader_subgroup_extended_types_{name}" for name in ("int8", "int16", "int64", "float16")),
    "EXT_shader_explicit_arithmetic_types",
]
# A case expects the same at each size, so the shader is given NumPy's results for all and says which of its own differ.
SHADER = """#version 450
{extensions}
layout(local_size_x = {reference.WIDTH}, local_size_y = {reference.HEIGHT}) in;
layout(binding = 0) readonly buffer X {{ uint x[]; }};
layout(binding = 1) readonly buffer T {{ uint table[]; }};
layout(binding = 2) writeonly buffer Y {{ uint agreed[]; }};
const uint COUNT = {reference.COUNT};
uint at, row, same = 0, bit = 1;
uint fold(uvec4 mask) {{ return mask.x + 3 * mask.y + 5 * mask.z + 7 * mask.w; }}
void compare(uint value)
{{
    uint wanted = table[row++ * 2 * COUNT + at];
    same += uint(wanted == value) * bit | uint(wanted == {reference.UNDEFINED}u) * bit;
    bit *= 2;
}}
{functions}
void main()
{{
    at = gl_WorkGroupID.x * COUNT + gl_LocalInvocationIndex;
    uint v = x[at], lane = gl_SubgroupInvocationID, size = gl_SubgroupSize;
    uvec4 ballot;
    row = {count} * (size == 32 && gl_NumSubgroups > 7 ? 6 : findLSB(size) - 2);
    agreed[at] = (1u << {count}) - 1;
    if (v >= 1000)
        return;
{comparisons}
    agreed[at] = same;
}}
"""
CASE = """
  - name: {name}
    module: {name}
    groups: 2
    buffers:
      x: {{make: inputs().ravel()}}
      table: {{make: "results('{name}')"}}
      agreed: {{shape: {length}, expect: "np.full({length}, 2 ** {count} - 1)"}}
"""


def shader(name, expressions):
    return SHADER.format(
        reference=reference,
        extensions="\n".join(f"#extension GL_{each} : enable" for each in EXTENSIONS),
        functions=(HERE / "flow.glsl").read_text() if name == "flow" else "",
        count=len(expressions),
        comparisons="\n".join(f"    compare(uint({each}));" for each in expressions),
    )


@pytest.mark.long
def test_operations_agree_with_numpy_at_each_size(tree):
    shaders = reference.SHADERS
    files = {f"src/{name}.comp": shader(name, expressions) for name, expressions in shaders.items()}
    cases = [CASE.format(name=name, count=len(each), length=2 * reference.COUNT) for name, each in shaders.items()]
    files |= {"tests/cases.yaml": "cases:" + "".join(cases), "tests/cases.py": (HERE / "reference.py").read_text()}
    tree.add("demo/operations", RECIPE, files=files)
    tests = {(test["name"], test["driver"]): test for test in tree.build("demo/operations", code=1).port()["tests"]}

    for driver in ("lavapipe", "swiftshader"):
        (finding,) = tests.pop(("wrong", driver))["findings"]
        assert "fails with subgroups of 16, 32, 64 and 128, and with subgroups of 32 that hold" in finding["message"]
    assert tests.pop(("extended", "swiftshader"))["status"] == "Skip"
    order = tests.pop(("order", "swiftshader"))
    assert order["findings"] == []
    assert order["status"] == "Pass" or "in an order that the harness cannot follow" in order["unchecked"][0]["reason"]
    assert [test["message"] for test in tests.values() if test["status"] != "Pass"] == []
    assert len(tests) == 8
