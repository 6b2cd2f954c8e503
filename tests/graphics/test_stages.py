"""`shaders` and `--costs` on a module of each stage. Each crashes or hangs if a single invocation of it runs."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("stages")
FILES = {str(path.relative_to(FOLDER)): path.read_text() for path in FOLDER.glob("*/*.*")}
MARKED = sorted(Path(name).stem for name, text in FILES.items() if "#define MARK" in text)
ON_SWIFTSHADER = ["attributes", "depth", "descriptors", "integers", "sums"]
LACKING = {
    "adjacent": "Geometry (geometryShader)",
    "control": "Tessellation (tessellationShader)",
    "dual": "dualSrcBlend",
    "tasks": "MeshShadingEXT (VK_EXT_mesh_shader)",
    "sky": "RayTracingKHR (rayTracingPipeline)",
}
SOURCES = '["*.comp", "*.vert", "*.tes?", "*.geom", "*.frag", "*.task", "*.mesh", "*.r*"]'
RECIPE = f"""
spirv:
  shaders: [{{sources: {SOURCES}, target: vulkan1.2}}, {{sources: "*.spvasm"}}]
tests:
  - {{name: shaders, runner: shaders}}
  - name: machine-code
    runner: kernels
    checks: []
    env:
      GALLIVM_PERF: nopt
      LAVAPIPE: " | {" ".join(MARKED)}"
      LAVAPIPE_NEXT: " | {" ".join(MARKED)}"
      SWIFTSHADER: "sums | {" ".join(ON_SWIFTSHADER)}"
"""
ENTRIES = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %count "count"
OpEntryPoint Vertex %place "draw"
OpEntryPoint Fragment %paint "draw"
OpExecutionMode %count LocalSize {} 1 1
OpExecutionMode %paint OriginUpperLeft
%void = OpTypeVoid
%function = OpTypeFunction %void
""" + "".join(
    f"%{name} = OpFunction %void None %function\n%in_{name} = OpLabel\nOpReturn\nOpFunctionEnd\n"
    for name in ("count", "place", "paint")
)
OTHERS = {
    "src/entries.spvasm": ENTRIES.format(8),
    "src/partly.spvasm": ENTRIES.format(5000),
    "src/crowded.vert": "#version 450\nlayout(location = 1) out dvec4 wide[20];\nvoid main() { wide[0].x = 1; }\n",
    "src/voting.vert": "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\n"
    "void main() { gl_PointSize = subgroupElect() ? 1 : 2; }\n",
}


@pytest.mark.parametrize("drivers", ["lavapipe swiftshader", pytest.param("lavapipe-next", marks=pytest.mark.long)])
def test_every_stage_becomes_machine_code_and_none_runs(tree, drivers):
    tree.add("demo/a", RECIPE, files=FILES | OTHERS)
    result = tree.build("demo/a", *(f"--driver={name}" for name in drivers.split()))
    for driver in drivers.split():
        tests = [test for test in result.port()["tests"] if test["driver"] == driver]
        passed = {test["name"] for test in tests if test["status"] == "Pass"}
        said = {test["name"]: test["message"] for test in tests}
        assert passed - {"voting"} == {"marks", "one", "entries", *(ON_SWIFTSHADER if "swift" in driver else MARKED)}
        assert "count (compute): the driver lacks a maxComputeWorkGroupInvocations of 5000" in said["partly"]
        assert "draw (vertex): compiled\ndraw (fragment): compiled" in said["partly"]
        assert [test["name"] for test in tests if test["shaders"]] == ["marks"]  # compiling is no coverage
        if driver == "swiftshader":
            assert {name: said[name] for name, words in LACKING.items() if words not in said[name]} == {}
            assert "voting" in passed
        else:
            assert "maxVertexOutputComponents of 164" in said["crowded"]
            assert "GroupNonUniform in vertex shaders" in said["voting"]


def test_the_partners_keep_a_driver_from_optimising_a_stage_away(tree):
    """RADV links the stages. The 256 steps of LONG go if their input is a constant, or if nothing takes the result."""
    recipe = f"spirv: {{shaders: [{{sources: {SOURCES}, target: vulkan1.2, variants: {{a: {{}}, b: {{LONG: 1}}}}}}]}}"
    tree.add("demo/a", recipe, files={name: text for name, text in FILES.items() if name.startswith("src/")})
    port = tree.build("demo/a", "--costs").port()
    assert port["unmeasured"] == []
    counts = {cost["module"]: cost["instructions"] for cost in port["costs"]}
    assert [name for name in MARKED if counts[f"{name}.b"] - counts[f"{name}.a"] < 256] == []
