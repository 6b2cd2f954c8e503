"""What `harness new --shader` makes of shaders with images, and the examples of docs/kernels/."""

import re

import pytest

from tests.graphics.test_kernel_images import PORT
from tests.support.tree import TOP, write

SHADE = """#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) readonly buffer Gains { float gain[]; };
layout(push_constant) uniform P { Gains gains; };
layout(binding = 0) uniform texture2D photos[2];
layout(binding = 1) uniform sampler plain;
layout(binding = 2, rg8ui) readonly uniform uimage3D counts;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 lambda;
void main()
{
    uint count = imageLoad(counts, ivec3(gl_FragCoord.xy, 1)).g;
    lambda = gains.gain[2] * texture(sampler2D(photos[1], plain), uv) + count;
}
"""


def test_the_draft_of_a_fragment_shader_needs_only_its_reference(tree, tmp_path):
    write(tmp_path, {"shade.frag": SHADE})
    tree.run("new", "--shader", tmp_path / "shade.frag")
    raising = 'raise NotImplementedError("say in this function what lambda_ must hold")'
    tree.edit("recipes/misc/shade/tests/cases.py", raising, "return gains_data[2] * photos[1] + counts[1, ..., 1:]")
    assert tree.build("misc/shade", "--driver=swiftshader", "-k", "kernels/").statuses() == {"shade": "Pass"}


def test_a_shader_that_gets_no_case_is_told_so(plain_tree, tmp_path):
    assert "only has the drivers compile" in plain_tree.run("new", "--shader", PORT / "src/sheet.mesh").text
    assert "kernels" not in (plain_tree.path / "recipes/misc/sheet/recipe.yaml").read_text()
    multisampled = "#version 450\nlayout(binding = 0) uniform sampler2DMS many;\nvoid main() {}\n"
    write(tmp_path, {"a.comp": multisampled, "b.txt": SHADE, "c.glsl": SHADE})
    for name, words in {"a.comp": "its sampler2DMS many", "b.txt": "its language", "c.glsl": "its stage"}.items():
        assert words in plain_tree.run("new", "--shader", tmp_path / name, code=2).text


def test_the_examples_in_the_docs(tree):
    pages = "".join(path.read_text() for path in (TOP / "docs/kernels").glob("*.md"))
    files = dict(re.findall(r"`recipes/demo/pictures/(\S+)`:\n\n```\w+\n(.*?)```", pages, re.DOTALL))
    recipe = "spirv: {shaders: [{sources: ['*.comp', '*.vert', '*.frag']}]}\ntests: [{name: kernels, runner: kernels}]"
    tree.add("demo/pictures", recipe, files=files)
    assert tree.build("demo/pictures", "--driver=swiftshader").statuses() == {"invert": "Pass", "left-half": "Pass"}


OTHER_LANGUAGES = {
    "src/registers.hlsl": """
Texture2D<float4> photo : register(t0);
SamplerState smooth : register(s0);
RWTexture2D<float4> result : register(u1);
[shader("compute")] [numthreads(4, 4, 1)]
void blend(uint3 at : SV_DispatchThreadID) { result[at.xy] = photo.SampleLevel(smooth, (at.xy + float2(1, 0.5)) / 4, 0); }
""",
    "src/pointers.slang": """
struct Parameters { float* x; float* y; float2x2 m; };
[vk::push_constant] ConstantBuffer<Parameters> p;
[shader("compute")] [numthreads(4, 1, 1)]
void scale(uint3 at : SV_DispatchThreadID) { p.y[at.x] = p.m[1][1] * p.x[at.x]; }
""",
    "src/nameless.wgsl": """
struct Look { gain: f32 }
@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var plain: sampler;
@group(1) @binding(0) var<uniform> look: Look;
@vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return look.gain * textureSample(photo, plain, at.xy / 4);
}
""",
    "tests/cases.yaml": """
cases:
  - name: hlsl
    module: registers
    threads: [4, 4]
    samplers: {smooth: {filter: linear, address: repeat}}
    images: {photo: {shape: [4, 4, 4]}, result: {expect: '(photo + np.roll(photo, -1, 1)) / 2'}}
    tolerance: {absolute: 1e-4}
  - name: slang
    module: pointers
    threads: 4
    push: {x: x, y: y, m: [[1, 2], [3, 4]]}
    buffers: {x: {shape: 4}, y: {expect: 4 * x}}
  - name: wgsl
    vertex: nameless.place
    fragment: nameless.shade
    bind: {location 0: corners}
    samplers: {plain: {}}
    buffers: {corners: {values: [[-1, -1], [3, -1], [-1, 3]]}, look: {type: float32, values: [2, 0, 0, 0]}}
    images: {photo: {shape: [4, 4, 4]}, color: {expect: 2 * photo}}
""",
}


@pytest.mark.long
def test_samplers_pointers_and_draws_as_other_languages_declare_them(tree):
    recipe = "spirv: {shaders: [{sources: ['*.hlsl', '*.slang', '*.wgsl']}]}\ntests: [{name: kernels, runner: kernels}]"
    tree.add("demo/a", recipe, files=OTHER_LANGUAGES)
    assert [test["status"] for test in tree.build("demo/a").port()["tests"]] == ["Pass"] * 6
