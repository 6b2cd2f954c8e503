"""The faults of a module: which there are, what they are called, and that each gives a valid module."""

import pytest

from harness.guest.faults.plant import planted, spots_of
from harness.guest.instrument.assemble import Request, instrument
from harness.guest.module.binary import read_module
from tests.support.standalone import lab  # noqa: F401 (a fixture)

SHADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int stride = 1;
layout(constant_id = 1) const int dilation = 1;
layout(constant_id = 2) const bool doubled = false;
layout(binding = 0) buffer B { REAL y[]; };
layout(binding = 1, rgba8) uniform image2D picture;
layout(push_constant) uniform P { int w; int h; float scale; } p;
shared vec4 tile[4];
float bent(float v) { return max(v, 0.5); }
int never(int v) { return v * 3; }
void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (at.x >= p.w) return;
    int unused = at.y * 7;
    int i = at.x * stride + 0;
    y[i] = y[i] * REAL(p.scale);
    for (int k = 0; k < stride * 2; k++) tile[1] += vec4(bent(-float(y[k >> 1])), sin(p.scale), 0, 1);
    if (doubled && int64_t(i) % 5L != 0L) imageStore(picture, at + ivec2(0, 1), tile[i & 3].wzyx * 2.0);
}
"""


def faults_on(code, line):
    return {(s.fault.kind, s.fault.change) for s in spots_of(read_module(code)) if s.fault.line == line}


@pytest.fixture(scope="module")
def modules(lab):  # noqa: F811
    ways = {"single": "-g -DREAL=float", "half": "-g -DREAL=float16_t", "bare": "-O -DREAL=double"}
    return {name: lab.module(SHADER, f"--target-env=vulkan1.1 {flags}")[0] for name, flags in ways.items()}


def test_a_line_gets_each_kind_of_fault_in_the_words_of_its_source(modules):
    assert faults_on(modules["single"], 15) == {
        ("comparison", "`at.x >= p.w` became `at.x > p.w`"),
        ("comparison", "`at.x >= p.w` became `at.x < p.w`"),
        ("constant", "`at.x` ends in `.y` instead"),
        ("neighbour", "`h` is read for `p.w`"),
    }
    assert faults_on(modules["single"], 18) == {
        ("operator", "`y[i] * p.scale` became `y[i] + p.scale`"),
        ("store", "`y[i] = y[i] * p.scale` is dropped"),
    }


def test_what_provably_changes_nothing_is_no_fault(modules):
    assert not faults_on(modules["single"], 11)  # nothing calls it
    assert not faults_on(modules["single"], 16)  # nothing reads it
    assert faults_on(modules["single"], 17) == {  # and `- 0` is `+ 0`
        ("constant", "`at.x` ends in `.y` instead"),
        ("operator", "`at.x * stride` became `at.x + stride`"),
        ("neighbour", "`dilation` is read for `stride` in `at.x * stride`"),
        ("constant", "`0` is too large by one in `(at.x * stride) + 0`"),
    }


def test_variants_of_a_shader_have_the_same_faults(modules):
    single, half = ([spot.fault for spot in spots_of(read_module(modules[name]))] for name in ("single", "half"))
    assert single == half
    assert len({*single}) == len(single) - 1 > 30  # `tile[1] +=` names its element twice


def test_each_faulty_module_is_valid_and_new_and_so_is_the_one_with_marks(lab, modules, tmp_path):  # noqa: F811
    made = []
    for code in modules.values():
        module = read_module(code)
        faulty = [planted(module, [spot]).to_bytes() for spot in spots_of(module)]
        assert len({code, *faulty}) == 1 + len(faulty) > 30
        marked = instrument(code, Request(model=5, entry="main", checks={"lines", "faults", "bounds"}))
        assert len(marked.marks.faults) == len(faulty)
        made += [*faulty, marked.code]
    for number, code in enumerate(made):
        (tmp_path / f"{number}.spv").write_bytes(code)
    root = lab.jail.root(lab.jail.resolve(["glslc", "spirv-tools"]), print)
    ran = lab.shell(root, tmp_path, "for f in *.spv; do spirv-val --target-env vulkan1.1 $f; echo; done")
    assert (ran.code, ran.text.strip()) == (0, "")


def test_a_macros_argument_is_changed_wherever_it_is_used(lab):  # noqa: F811
    text = """#version 450
#define HALF(i) (b[(i) / 2] >> (i) % 2)
layout(binding = 0) buffer B { int n, m, b[]; };
void main() { b[0] = HALF(n + m); }
"""
    sound, faulty = (lab.module(each, "-g")[0] for each in (text, text.replace("n + m", "n - m")))
    module = read_module(sound)
    spots = [spot for spot in spots_of(module) if spot.fault.change == "`n + m` became `n - m`"]
    assert (len(spots), len({spot.fault for spot in spots})) == (2, 1)
    assert planted(module, spots).functions == read_module(faulty).functions
