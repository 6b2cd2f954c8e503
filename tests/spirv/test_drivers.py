"""The verdicts of the harness's own Vulkan programs on a real driver, under the validation layer."""

from tests.support.kernels import RECIPE
from tests.support.modules import Assembly

SHARED = """#version 450
layout(constant_id = 0) const int A = 100000;
layout(binding = 0) buffer B {{ float v[]; }};
shared float s[{}];
void main() {{ s[int(v[0])] = 1; v[1] = s[int(v[2])]; }}
"""
MATRIX = """#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = {}) in;
layout(binding = 0) buffer B {{ float y[]; }};
void main()
{{
    coopMatStore(coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(3), y, 0, 8, 0);
}}
"""
RAY_QUERY = """#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer B { bool hit; };
void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0, vec3(1), 1);
    hit = rayQueryProceedEXT(query);
}
"""
# As a program ships it that asks the device for the sizes. In a small workgroup its array is empty.
SIZED = """#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint M = 1;
layout(constant_id = 2) const uint N = 3;
layout(binding = 0) buffer B { float y[]; };
shared float s[gl_WorkGroupSize.x / 64];
void main()
{
    coopMatStore(coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>(s[0]), y, 0, 8, 0);
}
"""
# Each file with its status, and words of its message.
MODULES = {
    "selected.comp": (SHARED.format("A > 16 ? A : 16"), "Skip", "maxComputeSharedMemorySize of 400000"),
    "masked.comp": (SHARED.format("A & ~3"), "Skip", "maxComputeSharedMemorySize of 400000"),
    "small.comp": (SHARED.format("A % 7"), "Pass", ""),
    "narrow.comp": (MATRIX.format(4), "Skip", "local size of 4"),
    "sized.comp": (SIZED, "Pass", "compiled with M = 8, N = 8, constant 0 = 64"),
    "single.comp": (
        MATRIX.format(1).replace("layout(local_size_x = 1) in;", ""),
        "Pass",
        "a local size of 8 in place of 1",
    ),
    "odd.comp": (MATRIX.format(8).replace("8, 8,", "5, 8,"), "Skip", "CooperativeMatrixKHR of 5x8 float32"),
    "wide.comp": (MATRIX.format(16), "Pass", ""),
    "flexible.comp": (MATRIX.format(8).replace("8, 8,", "48, 32,"), "Pass", ""),
    "workgroup.comp": (MATRIX.format(8).replace("Subgroup", "Workgroup"), "Skip", "for a workgroup of 8"),
    "rays.comp": (RAY_QUERY, "Pass", ""),
    "relaxed.spv": (Assembly(extensions=["SPV_KHR_relaxed_extended_instruction"]).code(), "Pass", ""),
    "foreign.spv": (Assembly([5568], ["SPV_INTEL_subgroups"]).code(), "Fail", "capability SubgroupShuffleINTEL"),
}


def test_a_module_is_skipped_only_for_what_the_driver_lacks(tree):
    recipe = """
    spirv:
      shaders: [{sources: "*.comp", files: [{match: rays.comp, target: vulkan1.2}]}]
      collect: "*.spv"
    tests: [{name: shaders, runner: shaders}]
    """
    tree.add("demo/a", recipe, files={f"src/{name}": content for name, (content, *_) in MODULES.items()})
    result = tree.build("demo/a", "--driver=lavapipe-next", "--validate", code=None)
    wanted = {name.partition(".")[0]: verdict for name, (_, *verdict) in MODULES.items()}
    assert result.statuses() == {name: status for name, (status, _) in wanted.items()}, result.log()
    assert [name for name, (_, words) in wanted.items() if words not in result.test(name)["message"]] == []


# The layer does not check this flag, so the case's own Python watches the pipelines that its process makes.
WATCH = """
import vulkan
create = vulkan.vkCreateComputePipelines
def watched(device, cache, count, infos, allocator):
    assert infos[0].stage.flags == 2, "full subgroups are not required"
    return create(device, cache, count, infos, allocator)
vulkan.vkCreateComputePipelines = watched
"""


def test_matrices_in_a_module_older_than_1_6_get_full_subgroups(tree):
    case = "cases: [{name: a, module: a, groups: 1, buffers: {y: {shape: 64, expect: 3}}}]"
    tree.add("demo/a", RECIPE, files={"src/a.comp": MATRIX.format(8), "tests/a.yaml": case, "tests/a.py": WATCH})
    assert tree.build("demo/a", "--driver=lavapipe-next", "--validate").statuses() == {"a": "Pass"}


def test_the_checks_follow_the_rows_of_a_cooperative_matrix(tree):
    def case(name, module, groups, size):
        return f"{{name: {name}, module: {module}, groups: {groups}, buffers: {{y: {{shape: {size}, expect: 3}}}}}}"

    beside = MATRIX.format(8).replace("y, 0, 8,", "y, 8 * gl_WorkGroupID.x, 16,")
    cases = [case("beside", "b", 2, 128), case("same", "a", 2, 64), case("short", "a", 1, 60)]
    files = {"src/a.comp": MATRIX.format(8), "src/b.comp": beside, "tests/a.yaml": f"cases: [{', '.join(cases)}]"}
    tree.add("demo/a", RECIPE, files=files)
    tests = tree.build("demo/a", "--driver=lavapipe-next", code=1).port()["tests"]
    found = {test["name"]: [(each["check"], each["line"]) for each in test["findings"]] for test in tests}
    assert found == {"beside": [], "same": [("races", 8)], "short": [("bounds", 8)]}
    assert tests[0]["status"] == "Pass"
