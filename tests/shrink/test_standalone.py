"""The standalone program, compiled and run. What each shader should give is worked out here, with NumPy."""

# ruff: noqa: F811

import re
import struct
from dataclasses import replace

import numpy as np
import pytest

from harness.guest.module.reflect import reflect
from harness.guest.module.tables.registry import CAPABILITIES
from harness.runs.shrink.standalone.block_layout import layout_features
from harness.runs.shrink.standalone.elements import differences
from harness.runs.shrink.standalone.needs import Needs
from harness.runs.shrink.standalone.program import CannotWrite, program_text
from tests.support.modules import Assembly
from tests.support.standalone import STRICT, Setup, lab, sampler  # noqa: F401 (a fixture)

f32, u32, i32 = np.float32, np.uint32, np.int32
BOTH = ("lavapipe", "swiftshader")
HEAD = "#version 460\nlayout(local_size_x = 4) in;\n#define I gl_GlobalInvocationID.x\n"
Y = "layout(binding = 0) buffer Y { float y[]; };\n"


def shader(lab, text, *extensions, flags="--target-env=vulkan1.1"):
    lines = "".join(f"#extension GL_{name} : require\n" for name in extensions)
    return lab.module(HEAD.replace("\n", "\n" + lines, 1) + text, flags)


def buffers(lab):
    """Sets with a gap, an array of descriptors with a hole, ranges that alias, and both kinds of constants."""
    text = """
    layout(constant_id = 3) const float scale = 1;
    layout(constant_id = 7) const bool negate = false;
    layout(push_constant) uniform P { int n; float bias; };
    layout(set = 2, binding = 5) uniform U { int step; vec4 more; };
    layout(set = 2, binding = 1) readonly buffer X { float v[]; } x[3];
    layout(binding = 0) buffer Bits { uint bits[]; };
    layout(binding = 1) coherent buffer Whole { int whole[]; };
    layout(binding = 2) coherent buffer Part { int part[]; };
    layout(binding = 9) buffer Unused { int unused; };
    void main() {
        if (I >= n) return;
        y[I] = (x[0].v[I] + x[2].v[I]) * (negate ? -scale : scale) + bias + more.y;
        part[I] = whole[I] + step;
    }"""
    made, a, b, whole = Setup(), f32(np.arange(8) / 3), f32(np.arange(8) * 1e3), np.arange(72, dtype=i32)
    made.buffer(5, np.frombuffer(struct.pack("i12x4f", 5, 0, 0.5, 0, 0), u32), "UNIFORM_BUFFER", set=2)
    made.buffer(1, a, set=2), made.buffer(1, b, set=2, element=2)
    made.output(0, f32([*((a + b) * -2 + 1.5)[:7], 99]), ulp=2)
    made.buffer(2, whole[64:], memory=99, offset=1024 + 256)
    made.expect(made.buffer(1, whole, memory=99, offset=1024), i32([*range(64), *range(5, 12), 71]))
    constants = {3: f32(2), 7: u32(1), 50: u32(1)}
    return made.fault(shader(lab, Y + text), push=struct.pack("if", 7, 1), constants=constants, groups=(2, 1, 1))


def images(lab):
    text = """
    layout(binding = 1) uniform sampler2D mips;
    layout(binding = 2) uniform texture2DArray layers;
    layout(binding = 3) uniform sampler border;
    layout(binding = 4) uniform samplerBuffer texels;
    layout(binding = 5, rgba8) uniform writeonly image2D picture;
    layout(binding = 6, r32ui) uniform uimageBuffer counts;
    layout(binding = 7, rgba16f) uniform writeonly image3D volume;
    layout(binding = 8) uniform samplerCube cube;
    layout(binding = 9) uniform sampler2DShadow depth;
    void main() {
        float all[] = {
            textureLod(mips, vec2(0.5), 0).r, textureLod(mips, vec2(0.5), 1).g,
            textureLod(sampler2DArray(layers, border), vec3(0.5, 0.5, 1), 0).b,
            textureLod(sampler2DArray(layers, border), vec3(9, 0.5, 0), 0).b,
            texelFetch(texels, 1).g, textureLod(cube, vec3(0, -1, 0), 0).r,
            textureLod(depth, vec3(0.5, 0.5, 0.25), 0), textureLod(depth, vec3(0.5, 0.5, 0.75), 0)};
        y[I] = all[I], y[I + 4] = all[I + 4];
        imageStore(picture, ivec2(I % 2, I / 2), vec4(I * 51, 0, 255, 102) / 255);
        imageStore(counts, int(I), imageLoad(counts, int(I)) * 2);
        imageStore(volume, ivec3(0, I % 2, I / 2), vec4(I, -0.5, 0, 1024));
    }"""
    made, combined = Setup(), "COMBINED_IMAGE_SAMPLER"
    mips = np.uint8([[0] * 4, [255] * 4, [255] * 4, [0] * 4, [0, 51, 0, 0]])
    made.image(1, combined, mips, "R8G8B8A8_UNORM", (2, 2, 1), sampler=sampler("LINEAR"), levels=2, first_level=3)
    made.image(2, "SAMPLED_IMAGE", f32([5, 6]), "R32_SFLOAT", (1, 1, 1), "2D_ARRAY", layers=2, swizzle="01r1")
    made.bind(3, "SAMPLER", sampler=sampler(address=("REPEAT",) * 3))
    made.buffer(4, f32([1, 2, 3, 4]), "UNIFORM_TEXEL_BUFFER", format="R32G32_SFLOAT")
    made.image(8, combined, f32(range(6)), "R32_SFLOAT", (1, 1, 1), "CUBE", sampler(), layers=6)
    made.image(9, combined, f32([0.5]), "D32_SFLOAT", (1, 1, 1), sampler=sampler(compare="LESS"))
    made.output(0, f32([0.5, 0.2, 6, 5, 4, 3, 1, 0]), absolute=0.005)
    picture = made.image(5, "STORAGE_IMAGE", np.zeros(16, np.uint8), "R8G8B8A8_UNORM", (2, 2, 1))
    made.expect(picture, np.uint8([[51 * i, 0, 255, 102] for i in range(4)]))
    made.expect(made.buffer(6, u32([1, 2, 3, 4]), "STORAGE_TEXEL_BUFFER", format="R32_UINT"), u32([2, 4, 6, 8]))
    volume = made.image(7, "STORAGE_IMAGE", np.zeros(16, np.float16), "R16G16B16A16_SFLOAT", (1, 2, 2), "3D")
    made.expect(volume, np.float16([[i, -0.5, 0, 1024] for i in range(4)]))
    return made.fault(shader(lab, Y + text))


def small_types(lab):
    text = """
    layout(binding = 0) buffer H { float16_t h[]; };
    layout(binding = 1) buffer B { int8_t b[]; };
    layout(binding = 2, scalar) buffer V { vec3 v[]; };
    layout(binding = 3) buffer L { int64_t l[]; };
    layout(constant_id = 0) const int64_t far = 0;
    void main() {
        h[I] = subgroupAdd(h[I]), b[I] = -b[I], v[I] = v[I].zyx, l[I] += far;
    }"""
    made, v, longs = Setup(), f32(range(12)).reshape(4, 3), np.int64([-(2**63), -1, 0, 2**62])
    made.expect(made.buffer(0, np.float16([0.25, 1, 2, 4])), np.float16([7.25] * 4))
    made.expect(made.buffer(1, np.int8([1, -2, 127, 0, 5])), np.int8([-1, 2, -127, 0, 5]))
    made.expect(made.buffer(2, v), v[:, ::-1])
    made.expect(made.buffer(3, longs), longs + (2**40 + 1))
    extensions = ("EXT_shader_explicit_arithmetic_types", "EXT_scalar_block_layout", "KHR_shader_subgroup_arithmetic")
    module = shader(lab, text, *extensions, "EXT_shader_subgroup_extended_types_float16")
    return made.fault(module, constants={0: np.int64(2**40 + 1)})


def addresses(lab):
    text = """
    layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float v[]; };
    layout(buffer_reference) buffer Table { Floats from; };
    layout(push_constant) uniform P { Table table; Floats to; };
    void main() { to.v[I] = table.from.v[I] + 1; }"""
    made = Setup()
    source, table = made.range(f32(range(8)), address=0x7000_0000), np.uint64([0x7000_0010])
    ranges = (source, made.range(table, address=0x7100_0000), made.range(f32([0] * 4), address=0x7200_0000))
    made.expect(ranges[2], f32([5, 6, 7, 8]))
    module = shader(lab, text, "EXT_buffer_reference")
    return made.fault(module, push=struct.pack("QQ", 0x7100_0000, 0x7200_0000), addressed=ranges)


def pipeline_options(lab):
    """With SPIR-V 1.6, which has its local size by id."""
    text = "void main() { y[I - 8] = I + y[1000000]; }"
    made = Setup()
    made.output(0, f32([8, 9, 10, 11]))
    return made.fault(shader(lab, Y + text, flags="--target-env=vulkan1.3"), base=(2, 0, 0), robust=True)


def aliased_views(lab):
    text = """
    layout(binding = 0, r32ui) uniform uimage2DArray both;
    layout(binding = 1, r32f) uniform writeonly image2D second;
    layout(binding = 2, rgb10_a2) uniform writeonly image2D packed;
    layout(binding = 3, r11f_g11f_b10f) uniform writeonly image2D small;
    void main() {
        imageStore(second, ivec2(I, 0), vec4(imageLoad(both, ivec3(I, 0, 0)).r));
        imageStore(packed, ivec2(I, 0), vec4(0, 1, 0, 1));
        imageStore(small, ivec2(I, 0), vec4(1, 2, 0.5, 1));
    }"""
    made, kind, size = Setup(), "STORAGE_IMAGE", (4, 1, 1)
    both = made.image(0, kind, u32([1, 2, 3, 4, 0, 0, 0, 0]), "R32_UINT", size, "2D_ARRAY", image=9, layers=2)
    made.image(1, kind, f32([0] * 4), "R32_SFLOAT", size, image=9, first_layer=1)
    made.expect(both, u32([1, 2, 3, 4, *f32([1, 2, 3, 4]).view(u32)]))
    made.expect(made.image(2, kind, u32([0] * 4), "A2B10G10R10_UNORM_PACK32", size), u32([3 << 30 | 1023 << 10] * 4))
    small = u32([15 << 6 | 16 << 17 | 14 << 27] * 4)
    made.expect(made.image(3, kind, u32([0] * 4), "B10G11R11_UFLOAT_PACK32", size), small)
    return made.fault(shader(lab, text))


def matrices(lab):
    text = """
    layout(binding = 1) buffer A { float16_t a[]; };
    void main() {
        coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> left;
        coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> right;
        coopMatLoad(left, a, 0, 8, 0), coopMatLoad(right, a, 0, 8, 0);
        coopMatStore(coopMatMulAdd(left, right, coopmat<float, gl_ScopeSubgroup, 8, 8, 2>(0)), y, 0, 8, 0);
    }"""
    made, a = Setup(), np.float16(np.arange(64) % 5).reshape(8, 8)
    made.buffer(1, a), made.output(0, f32(a) @ f32(a))
    names = ("KHR_cooperative_matrix", "KHR_memory_scope_semantics", "EXT_shader_explicit_arithmetic_types")
    head = "#version 460\n" + "".join(f"#extension GL_{name} : require\n" for name in names)
    module = lab.module(head + "layout(local_size_x = 8) in;\n" + Y + text)
    return made.fault(module, subgroup_size=8, full_subgroups=True)


def sine(lab):
    made, x = Setup(), f32([0.5, 1, 2, 3])
    made.buffer(1, x), made.output(0, np.sin(x), relative=1e-6)
    text = "layout(binding = 1) buffer X { float x[]; };\nvoid main() { y[I] = sin(x[I]); }"
    return made.fault(shader(lab, Y + text))


def hang(lab, start=1):
    made = Setup()
    made.buffer(0, f32([start] * 4))
    text = "layout(binding = 0) volatile buffer Y { float y[]; };\nvoid main() { while (y[0] == 0) y[1] = 1; }"
    return made.fault(shader(lab, text), symptom="hangs", seconds=60 if start else 1)


WORKING = [buffers, images, addresses, pipeline_options, aliased_views]


@pytest.mark.parametrize("make", WORKING)
def test_the_program_runs_the_dispatch_as_it_was_on_both_drivers(lab, make):
    fault = make(lab)
    folder = lab.compiled(fault)
    for driver in BOTH:
        ran = lab.run(folder, driver)
        assert ran.code == 0, ran.text
        assert len(re.findall(r"(?m)^\w+: 0 of \d+ elements differ$", ran.text)) == len(fault.outputs)


def test_a_real_difference_shows_on_one_driver_with_its_elements_and_the_versions(lab):
    folder = lab.compiled(sine(lab))
    good, bad = (lab.run(folder, driver) for driver in BOTH)
    assert (good.code, bad.code) == (0, 1)
    assert re.search(r"\* device 0: llvmpipe .*\nDriver: llvmpipe Mesa \d+\.\d+.*, Vulkan 1\.\d", good.text)
    assert re.search(r"(?m)^y\[1\]: expected 0.84147\d+, got 0.84\d+ \(off by .*, allowed 8.41e-07\)$", bad.text)
    assert bad.text.endswith("elements differ\nThe fault shows.")
    assert [lab.run(folder, arguments=each).code for each in ("0", "llvm", "1", "GeForce")] == [0, 0, 2, 2]
    alone = lab.run(folder, env={"VK_DRIVER_FILES": "/none"})
    assert (alone.code, alone.text.split("\n")[0]) == (2, "Cannot run: the Vulkan loader finds no driver.")


def test_it_turns_on_the_features_that_the_module_needs_and_names_one_that_is_lacking(lab):
    folder = lab.compiled(fault := small_types(lab))
    assert set(re.findall(r"ENABLE\(features\d*, (?:features\.)?(\w+)", program_text(fault))) == {
        *("shaderFloat16", "shaderInt8", "shaderInt64", "storageBuffer16BitAccess", "storageBuffer8BitAccess"),
        *("scalarBlockLayout", "shaderSubgroupExtendedTypes"),
    }
    assert lab.run(folder).code == 0
    lacking = lab.run(folder, "swiftshader")
    assert (lacking.code, lacking.text.split("\n")[-1]) == (
        2,
        "Cannot run: the device lacks shaderFloat16 (for Float16).",
    )


def test_the_validation_layer_would_object_to_a_missing_feature(lab):
    text = re.sub(r".*scalarBlockLayout.*\n", "", program_text(small_types(lab)))
    folder = lab.made(
        ["gcc", "libc6-dev", "libvulkan-dev", "vulkan-utility-libraries-dev"], "a.c", text, "gcc a.c -lvulkan -lm"
    )
    with pytest.raises(AssertionError, match="must follow relaxed storage buffer layout rules"):
        lab.run(folder)


LAYOUTS = [
    *(f"(std430) {kind} B {{ float a[3]; }}" for kind in ("buffer", "uniform")),
    "(std140) uniform B { float a[3]; mat2 m; vec3 v; float f; }",
    "(std430) uniform B { mat2 m; }",
    "(std430) uniform B { Pair p; float f; }",
    "(std430) buffer B { vec3 a[2]; layout(row_major) mat2x3 m; layout(row_major) mat3x2 n; dvec3 d; }",
    "(scalar) buffer B { float f; vec3 v; vec2 w; }",
    "(scalar) buffer B { vec2 f; vec3 v; }",
    "(scalar) buffer B { float f; vec2 v[2]; }",
    "(scalar) buffer B { mat3 m; }",
    "(scalar) buffer B { layout(row_major) mat3x2 m; }",
    "(scalar) buffer B { layout(row_major) mat2x3 m; }",
    "(scalar) buffer B { Triple t; float f; }",
]


@pytest.mark.parametrize("block", LAYOUTS)
def test_a_block_gets_the_feature_without_which_the_validator_refuses_it(lab, block):
    text = (
        "struct Pair { vec2 v; }; struct Triple { vec3 v; };\n"
        + f"layout(binding = 0) layout{block};\nvoid main() {{}}"
    )
    glsl = HEAD.replace("\n", "\n#extension GL_EXT_scalar_block_layout : require\n", 1) + text
    script = """glslc --target-env=vulkan1.1 a.comp; valid() { spirv-val --target-env vulkan1.1 $1 a.spv >log 2>&1; }
    if valid; then :; elif valid --uniform-buffer-standard-layout; then echo uniformBufferStandardLayout
    else echo scalarBlockLayout; fi > needed"""
    folder = lab.made(["glslc", "spirv-tools"], "a.comp", glsl, script)
    assert layout_features(reflect((folder / "a.spv").read_bytes())) == set((folder / "needed").read_text().split())


def test_every_capability_of_the_registry_can_be_asked_for():
    for number, ways in CAPABILITIES.items():
        text = "\n".join(Needs(Setup().fault((Assembly(capabilities=[number]).code(), ""))).statements())
        assert any(re.split("[ :]", way)[-1].replace("1.0", "1.1") in text for way in ways.split()), ways


def test_a_limit_that_the_device_lacks_is_named(lab):
    ran = lab.run(lab.compiled(replace(fault := sine(lab), dispatch=replace(fault.dispatch, groups=(1, 70000, 1)))))
    assert (ran.code, ran.text.split("\n")[-1]) == (
        2,
        "Cannot run: the device lacks a maxComputeWorkGroupCount[1] of 70000.",
    )


def test_a_hang_is_the_fault(lab):
    good, bad = lab.run(folder := lab.compiled(hang(lab))), lab.run(lab.compiled(hang(lab, start=0)), "swiftshader")
    assert (good.code, bad.code, bad.text.split("\n")[-1]) == (0, 1, "It hangs: the time ran out.")
    assert lab.run(folder, arguments="7").code == 2


def test_a_crash_is_the_fault(lab):
    """It stores through an address at which nothing lies."""
    text = "layout(buffer_reference) buffer F { float v[]; };\nlayout(push_constant) uniform P { F to; };\n"
    module = shader(lab, text + "void main() { to.v[I] = 1; }", "EXT_buffer_reference")
    fault = Setup().fault(module, push=struct.pack("Q", 64), symptom="crashes")
    ran = lab.run(lab.compiled(fault))
    assert (ran.code, ran.text.split("\n")[-1]) == (1, "It died of signal 11 (Segmentation fault).")
    assert lab.run(lab.compiled(replace(fault, dispatch=replace(fault.dispatch, end="compiling")))).code == 0


NAN, ODD_NAN = f32("nan"), u32(0x7FD40001).view(f32)
# What the buffer holds, what is expected, the tolerance, the format if it is an image, and the elements that differ.
COMPARED = [
    (
        f32([1, NAN, NAN, np.inf, 1e30, -0.0, 1e-45]),
        f32([NAN, 1, ODD_NAN, np.inf, np.inf, 0, 0]),
        {},
        None,
        [0, 1, 4, 6],
    ),
    (f32([1 + 2**-22, 1 + 2**-21, 2**-148]), f32([1, 1, 0]), {"ulp": 2}, None, [1]),
    (f32([101, 103, 2, 4]), f32([100, 100, 1, 1]), {"relative": 0.01, "of_largest": 0.015}, None, [1, 3]),
    (np.float16([1.001, 1.002, 6e-8, -np.inf]), np.float16([1, 1, 0, -65504]), {"ulp": 1}, None, [1, 3]),
    (np.float64([1 + 2**-52, 0.1]), np.float64([1, 0.1]), {}, None, [0]),
    (np.uint64([2**64 - 1, 2**63]), np.uint64([2**64 - 2, 2**63]), {}, None, [0]),
    (np.int16([-32768, 5]), np.int16([32767, 4]), {"absolute": 1}, None, [0]),
    (np.uint8([1, 2, 0, 255]), np.uint8([0, 0, 0, 254]), {"ulp": 1}, "R8G8B8A8_UNORM", [1]),
    (np.uint8([1, 0, 0, 255]), np.uint8([0, 0, 0, 254]), {}, "R8G8B8A8_UNORM", [0, 3]),
    (np.int8([-128, 5, 0, 0]), np.int8([-127, 6, 0, 0]), {}, "R8G8B8A8_SNORM", [1]),
    (u32([1 << 10 | 2 << 20 | 1 << 30]), u32([0]), {"ulp": 1}, "A2B10G10R10_UNORM_PACK32", [2, 3]),
    (u32([15 << 6 | 15 << 27]), u32([15 << 6 | 14 << 27]), {}, "B10G11R11_UFLOAT_PACK32", [2]),
]


def compared(lab):
    made, declared = Setup(), ""
    for binding, (got, expected, tolerance, format, _) in enumerate(COMPARED):
        made.expect(
            made.image(binding, "SAMPLED_IMAGE", got, format, (1, 1, 1)) if format else made.buffer(binding, got),
            expected,
            **tolerance,
        )
        kind = f"uniform texture2D o{binding}" if format else f"buffer B{binding} {{ uint o{binding}[]; }}"
        declared += f"layout(binding = {binding}) {kind};\n"
    return made.fault(shader(lab, declared + "void main() {}"))


def test_the_program_and_the_report_call_the_same_elements_different(lab):
    fault = compared(lab)
    ran = lab.run(lab.compiled(fault))
    assert ran.code == 1
    for number, (output, (got, *_, wrong)) in enumerate(zip(fault.outputs, COMPARED, strict=True)):
        assert list(map(int, re.findall(rf"(?m)^o{number}\[(\d+)\]", ran.text))) == wrong, number
        assert [each.element for each in differences(replace(output, got=got.tobytes()), 9)[0]] == wrong, number


HOSTILE = ['*/ "); exit(7); /*', "a\n#error b", "%n%s\\", "trigraph ??/", "\u202e\x00é", "read", "watch(", "a\r#error"]


def hostile(lab):
    fault = sine(lab)
    # The names of a module come from whoever compiled it.
    code = fault.module.replace(b"x\0\0\0", b'\\\n"\0')
    outputs = tuple(replace(fault.outputs[0], name=name) for name in HOSTILE)
    text = "\n".join(['%1 = OpString "/home/ann/a.comp"', 'OpSource GLSL 460 %1 "one\n/home/ann/two"', *HOSTILE])
    return replace(fault, blobs=fault.blobs | {"module": code}, outputs=outputs, disassembly=text)


def test_names_stay_text(lab):
    folder = lab.compiled(hostile(lab), "\n".join(HOSTILE) + " in /home/ann/b\\", f"gcc -std=c11 {STRICT}")
    ran = lab.run(folder)
    assert ran.code == 0
    assert [name for name in HOSTILE[:4] if f"{name}: 0 of 4 elements differ" not in ran.text] == []
    assert "/home/ann" not in (folder / "repro.c").read_text()


def test_it_is_short_and_shows_its_numbers(lab):
    text = program_text(sine(lab))
    assert "static float before_x[4] = {0.5f, 1.0f, 2.0f, 3.0f};" in text
    assert re.search(r"(?m)^// .* OpExtInst %float %1 Sin ", text)
    assert not re.search("Image|Sampler|fork|ENABLE|float16|subgroup", text)
    assert len([line for line in text.split("\n") if not line.startswith("//")]) < 360
    assert "0x3f800000, // bias = 1.0" in program_text(buffers(lab))


def test_what_it_cannot_set_up_is_refused_with_the_reason(lab):
    fault, large = sine(lab), Setup()
    large.buffer(1, np.ones(5 << 20, f32)), large.output(0, f32([0] * 4))
    odd = replace(fault.dispatch.descriptors[0], type="X); exit(0")
    for broken, reason in [
        (replace(fault, outputs=()), "no output is known"),
        (replace(fault, blobs=fault.blobs | {"module": b"text"}), "not a SPIR-V module"),
        (
            replace(fault, dispatch=replace(fault.dispatch, descriptors=fault.dispatch.descriptors[1:])),
            "nothing is bound to x",
        ),
        (
            replace(fault, dispatch=replace(fault.dispatch, descriptors=(odd, fault.dispatch.descriptors[1]))),
            "is no VK_",
        ),
        (large.fault((fault.module, "")), "more than 16 MiB"),
    ]:
        with pytest.raises(CannotWrite, match=reason):
            program_text(broken)


@pytest.mark.long
def test_cooperative_matrices_with_a_required_subgroup_size(lab):
    folder = lab.compiled(matrices(lab))
    assert lab.run(folder, "lavapipe-next").code == 0
    assert lab.run(folder).text.endswith("Cannot run: the device lacks VK_KHR_cooperative_matrix.")


@pytest.mark.long
@pytest.mark.parametrize("make", [*WORKING, small_types, matrices, hang, compared, hostile])
def test_clang_and_an_optimizing_gcc_take_it_and_the_sanitizers_find_nothing(lab, make):
    fault = make(lab)
    lab.compiled(fault, compiler=f"clang -O2 -std=c11 -pedantic {STRICT}", packages=["clang"])
    sanitizers = "-fsanitize=address,undefined -fno-sanitize-recover=all -static-libasan -static-libubsan"
    lab.compiled(fault, compiler=f"gcc -O2 {STRICT}")
    folder = lab.compiled(fault, compiler=f"gcc {sanitizers} {STRICT}")
    ran = lab.run(
        folder,
        env={
            "ASAN_OPTIONS": "detect_leaks=0:exitcode=9",
            "UBSAN_OPTIONS": "exitcode=9",
            "LD_PRELOAD": "libstdc++.so.6",
        },
    )
    assert ran.code == {compared: 1, matrices: 2}.get(make, 0), ran.text
