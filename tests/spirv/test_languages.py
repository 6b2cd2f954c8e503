"""Shaders in HLSL, Slang, WGSL and SPIR-V assembly: what is made of them, and what is said of their faults."""

import json
import re
import subprocess

import pytest

from harness.errors import PortError
from harness.guest.module.binary import read_module
from harness.guest.module.tables.grammar import Op
from harness.recipe.schema import ShaderRule, ShaderSet, Spirv
from harness.spirv.tasks import expand
from tests.support.tree import TOP, write

SAMPLES = TOP / "recipes/graphics/languages/src"
ASSEMBLY = (SAMPLES / "spvasm/spvasm.comp.spvasm").read_text()
HLSL = '#include "k.hlsli"\nRWStructuredBuffer<float> y : register(u3, space1);\n[numthreads(1, 1, 1)] void main() { y[0] = WaveActiveSum(K * N + early()); }\n'
SLANG = """import lib.util;
RWStructuredBuffer<float> y;
StructuredBuffer<float> x;
[[vk::binding(7)]] StructuredBuffer<float> z;
[shader("compute")] [numthreads(1, 1, 1)] void fill() { y[0] = twice(N) + early() + x[0] + z[0]; }
[shader("raygeneration")] void shoot() { y[1] = 1; }
"""
WGSL = """// a comment
enable f16;
@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(N) fn only() { y[0] = f32(f16(y[1])) + early(); }
"""
BF16 = "#version 450\n#extension GL_EXT_bfloat16 : require\nlayout(binding = 0) buffer B { bfloat16_t v[]; };\nvoid main() { v[0] = v[1]; }\n"
RECIPE = """
spirv:
  install: share/a
  shaders:
    - {sources: [a.hlsl, b.slang], include: inc, preamble: early.h, matrix: {N: [1, 2]}}
    - {sources: c.wgsl, preamble: early.wgsl, matrix: {N: [1, 2]}}
    - {sources: d.spvasm}
    - {sources: d.spvasm, optimize: size, variants: {small: {}}}
    - {sources: e.fx, language: hlsl, entry: {VS: vertex, PS: fragment}}
    - {sources: [f.ps.hlsl, g.glsl, h.vert.glsl], stage: vertex, files: [{match: g.glsl, stage: fragment}]}
    - {sources: i.comp, compiler: shaderc-2026.3}
"""
FILES = {
    "src/a.hlsl": HLSL,
    "src/b.slang": SLANG,
    "src/c.wgsl": WGSL,
    "src/d.spvasm": ASSEMBLY.replace("OpReturn", "%unused = OpIAdd %uint %own %own\nOpReturn"),
    "src/e.fx": "float4 VS() : SV_Position { return 1; }\nfloat4 PS() : SV_Target { return 1; }\n",
    "src/f.ps.hlsl": "float4 main() : SV_Target { return 1; }\n",
    "src/g.glsl": "#version 450\nvoid main() {}\n",
    "src/h.vert.glsl": "#version 450\nvoid main() {}\n",
    "src/i.comp": BF16,
    "src/early.h": "float early() {\n  return 4;\n}\n",
    "src/early.wgsl": "override N: u32;\nfn early() -> f32 {\n  return 4;\n}\n",
    "src/inc/k.hlsli": "#define K 2\n",
    "src/inc/lib/util.slang": "public float twice(float x) { return 2 * x; }\n",
}
VERTEX, FRAGMENT, COMPUTE, RAY_GENERATION = 0, 4, 5, 5313


def manifest(result):
    return {
        m["name"]: m for m in json.loads((result.folder / result.port()["spirv"]["manifest"]).read_text())["modules"]
    }


def test_each_language_is_compiled_with_its_entry_points_and_cached_with_what_it_reads(tree, tmp_path):
    folder = tree.add("demo/a", RECIPE, files=FILES)
    first = tree.build("demo/a")
    subprocess.run(["dpkg-deb", "-x", first.package(), tmp_path / "out"], check=True)
    heads = {p.stem: read_module(p.read_bytes()).declarations for p in tmp_path.glob("out/usr/local/share/a/*.spv")}
    assert {n: [(i.operands[0], i.text(2)) for i in head if i.op == Op.EntryPoint] for n, head in heads.items()} == {
        **{f"a.N={n}": [(COMPUTE, "main")] for n in (1, 2)},
        **{f"b.fill.N={n}": [(COMPUTE, "fill")] for n in (1, 2)},
        **{f"b.shoot.N={n}": [(RAY_GENERATION, "shoot")] for n in (1, 2)},
        **{f"c.N={n}": [(COMPUTE, "only")] for n in (1, 2)},
        **{name: [(COMPUTE, "main")] for name in ("d", "d.small", "i")},
        "e.VS": [(VERTEX, "VS")],
        "e.PS": [(FRAGMENT, "PS")],
        "f.ps": [(FRAGMENT, "main")],
        "g": [(FRAGMENT, "main")],
        "h.vert": [(VERTEX, "main")],
    }
    binding, descriptor_set = 33, 34
    assert {(binding, 3), (descriptor_set, 1)} <= {i.operands[1:] for i in heads["a.N=1"] if i.op == Op.Decorate}
    assert sorted(i.operands[2] for i in heads["b.fill.N=1"] if i.op == Op.Decorate and i.operands[1] == binding) == [
        0,
        1,
        7,
    ]
    assert "warning" not in first.log()
    made = manifest(first)
    assert all(made[f"{name}.N=1"]["sha256"] != made[f"{name}.N=2"]["sha256"] for name in ("a", "b.fill", "c"))
    assert made["d.small"]["size"] < made["d"]["size"]
    assert "BFloat16TypeKHR" in made["i"]["capabilities"]

    # An import changes, and a new file hides an include. The other sources are only saved as Windows would.
    saved = {name: "\ufeff" + FILES[name].replace("\n", "\r\n") for name in ("src/c.wgsl", "src/d.spvasm", "src/e.fx")}
    write(folder, saved | {"src/e.fx": saved["src/e.fx"].encode("utf-16-le"), "src/k.hlsli": "#define K 5\n"})
    write(
        folder,
        {
            "src/inc/lib/util.slang": ("// café\n" + FILES["src/inc/lib/util.slang"].replace("2 *", "3 *")).encode(
                "latin-1"
            )
        },
    )
    second = tree.build("demo/a", "--offline")
    assert "6 modules compiled, 10 from the cache" in second.log()
    changed = {name for name, module in manifest(second).items() if module != made[name]}
    assert changed == {"a.N=1", "a.N=2", "b.fill.N=1", "b.fill.N=2"}


def test_a_fault_is_told_with_its_file_and_line(tree):
    more = """
    - {sources: [j.wgsl, k.spvasm, l.spvasm, m.hlsl, n.frag.slang, o.comp, p.wgsl, q.wgsl, r.spvasm], files: [
        {match: [p.wgsl, r.spvasm], entry: absent}, {match: q.wgsl, defines: {ABSENT: 1}}]}
    - {sources: s.wgsl, preamble: s.part}
    - {sources: t.spvasm}
    """
    compute = "@compute @workgroup_size(1) fn main() {}\n"
    faults = {
        "src/a.hlsl": HLSL + "static float z = absent;\n",
        "src/inc/lib/util.slang": "\npublic float twice(float x) { return absent; }\n",
        "src/c.wgsl": WGSL + "const z = absent;\n",
        "src/j.wgsl": "const z = 1;\n",
        "src/k.spvasm": "OpCapability Shader\nOpAbsent\n",
        "src/l.spvasm": ASSEMBLY.replace("OpFMul %float", "OpFMul %uint"),
        "src/m.hlsl": FILES["src/f.ps.hlsl"],
        "src/n.frag.slang": '[shader("compute")] [numthreads(1, 1, 1)] void main() {}\n',
        "src/o.comp": BF16,
        **dict.fromkeys(("src/p.wgsl", "src/q.wgsl", "src/s.wgsl"), compute),
        "src/r.spvasm": ASSEMBLY,
        "src/t.spvasm": "OpCapability Shader\n!0\n",
        "src/s.part": "\n\nconst z = absent;",
    }
    tree.add("demo/a", RECIPE.rstrip() + more, files=FILES | faults)
    result = tree.build("demo/a", code=1)
    multiplication = ASSEMBLY[: ASSEMBLY.index("OpFMul")].count("\n") + 1
    for line in (
        "a.hlsl:4:18: error: undefined identifier 'absent'. [E30015] [variant N=1]",
        "inc/lib/util.slang:2:38: error: undefined identifier 'absent'.",
        "c.wgsl:5:11: error: unresolved value 'absent' [variant N=2]",
        "j.wgsl: error: it has no entry point",
        "k.spvasm:2:1: error: Invalid Opcode name 'OpAbsent'",
        f"l.spvasm:{multiplication}: error: invalid SPIR-V: Expected floating scalar or vector type",
        'm.hlsl: error: nothing says of which stage "main" is; give `stage:`',
        'n.frag.slang: error: the entry point "main" is a compute shader, and a fragment shader is asked for',
        "o.comp:2: error: '#extension' : extension not supported: GL_EXT_bfloat16",
        'p.wgsl: error: it has no entry point "absent"; it has main (compute)',
        "q.wgsl: error: unknown override 'ABSENT'",
        'r.spvasm: error: it has no entry point "absent"; it has main (compute)',
        "s.part:3:11: error: unresolved value 'absent'",
        "t.spvasm: error: invalid SPIR-V: Invalid instruction word count: 0",
    ):
        assert f"\n{line}" in result.log(), result.log()
    failure = result.port()["failure"]
    assert (failure["kind"], failure["message"][:19]) == ("glsl-error", "a.hlsl:4:18: error:")


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        ("a.metal", {}, 'a.metal: no shader language has the extension ".metal"'),
        ("a.comp.in", {}, 'no shader language has the extension ".in"'),
        ("comp", {}, "comp: it has no extension"),
        ("a.wgsl", {"include": ("inc",)}, "a.wgsl: WGSL has no use for `include`"),
        ("a.spvasm", {"matrix": {"N": ("1",)}}, "SPIR-V assembly has no use for `defines`, `variants` or `matrix`"),
        ("a.spvasm", {"preamble": "a.spvasm"}, "SPIR-V assembly has no use for `preamble`"),
        ("a.frag", {"entry": ("shade",)}, 'the entry point of GLSL is always main, and not "shade"'),
        ("a.hlsl", {"target": "vulkan1.0"}, "the compiler of HLSL cannot make SPIR-V for vulkan1.0"),
    ],
)
def test_what_a_language_cannot_do_is_refused(tmp_path, source, keys, message):
    (tmp_path / source).touch()
    with pytest.raises(PortError, match=re.escape(message)):
        expand(Spirv(shaders=(ShaderSet(sources=(source,), **keys),)), tmp_path)


def test_a_rule_or_a_name_gives_the_language_and_the_stage(tmp_path):
    write(
        tmp_path, dict.fromkeys(("a.frag", "b.vert", "c.cs.glsl", "d.CS.HLSL", "e.frag.wgsl", "frag.hlsl", "notes"), "")
    )
    rules = (ShaderRule(match=("a.*",), language="hlsl"), ShaderRule(match=("notes",), exclude="no shader"))
    tasks = expand(Spirv(shaders=(ShaderSet(sources=("*",), files=rules),)), tmp_path).tasks
    assert [(task.language, task.stage) for task in tasks] == [
        *[("hlsl", "fragment"), ("glsl", "vertex"), ("glsl", None)],
        *[("hlsl", "compute"), ("wgsl", "fragment"), ("hlsl", None)],
    ]


def test_a_check_names_the_line_in_each_language_that_has_lines(tree):
    sources = ("hlsl/hlsl.comp.hlsl", "slang/slang.slang", "spvasm/spvasm.comp.spvasm", "wgsl/wgsl.wgsl")
    texts = {name.partition("/")[2]: (SAMPLES / name).read_text() for name in sources}
    racy = {n: re.sub(r"GroupMemoryBarrier.*|workgroupBarrier.*|OpControlBarrier.*", "", t) for n, t in texts.items()}
    recipe = """
    spirv:
      shaders:
        - {sources: hlsl.comp.hlsl, preamble: early.h, defines: {FACTOR: 2}}
        - {sources: [slang.slang, wgsl.wgsl], entry: comp, defines: {FACTOR: 2}, optimize: performance}
        - {sources: spvasm.comp.spvasm}
    tests: [{name: kernels, runner: kernels}]
    """
    case = "- {{name: {0}, module: {0}, threads: 64, bind: {{0: x, 1: y}}, buffers: {{x: {{shape: 64}}, y: {{shape: 64, expect: '2 * x[::-1]'}}}}}}\n"
    parts = {
        name: (SAMPLES / folder / name).read_text()
        for folder, name in (("include", "sizes.h"), ("slang", "shapes.slang"))
    }
    files = {f"src/{name}": text for name, text in (racy | parts | {"early.h": FILES["src/early.h"]}).items()}
    files["tests/cases.yaml"] = "cases:\n" + "".join(map(case.format, ("hlsl.comp", "slang", "spvasm.comp", "wgsl")))
    tree.add("demo/a", recipe, files=files)
    result = tree.build("demo/a", "--driver=lavapipe", "--check=races", "--line-coverage", code=1)
    found = {f["shader"]: f for test in result.port()["tests"] for f in test["findings"]}
    assert set(found) == set(racy)
    assert found.pop("wgsl.wgsl")["line"] is None
    assert "wgsl gets no debug information: WGSL's compiler writes none" in result.log()
    for name, finding in found.items():
        assert finding["file"] == name
        assert re.search(
            r"tile\[.*\]( =|;)|OpStore %slot|OpLoad %float %other", racy[name].split("\n")[finding["line"] - 1]
        )
    covered = re.findall(r"SF:.*/(.*)", (result.folder / "coverage.info").read_text())
    assert set(covered) == set(found)
