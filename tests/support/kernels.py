"""A small port whose tests dispatch a shader."""

SCALE = """#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform P { int n; float factor; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < n)
        y[i] = x[i] * factor;
}
"""
RECIPE = """
spirv:
  shaders: [{sources: "*.comp"}]
tests:
  - {name: kernels, runner: kernels}
"""


def cases(*modules):
    return "cases:\n" + "".join(
        f"  - {{name: {module}, module: {module}, threads: 40, push: {{n: 40, factor: 2}},"
        " buffers: {x: {shape: 40}, y: {expect: 2 * x}}}\n"
        for module in modules
    )


def add_scale(tree, *more, origin="demo/scale"):
    return tree.add(origin, RECIPE, *more, files={"src/scale.comp": SCALE, "tests/cases.yaml": cases("scale")})
