"""The check `subgroups` on a program: what it is told, what it may demand, and what cannot be checked."""

import pytest

from tests.support.tree import TOOLS, TOP

RECIPE = """
spirv:
  shaders:
    - {sources: ["*.comp", "*.vert", "*.frag"], target: vulkan1.1}
    - {sources: "new/*.comp", target: vulkan1.3}
build: {script: cc -o program program.c -lvulkan}
stage: {script: install -D program "$DESTDIR$PREFIX/bin/program"}
tests:
  - {name: program, vulkan: required, list: program, script: program "$@", batch: 20, env: {GALLIVM_PERF: nopt}}
"""
COMPUTE = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(push_constant) uniform P { uint told; };
shared uint sums[128];
void main()
{
    uint i = gl_LocalInvocationIndex;
%s
}
"""
FIRST_LINE = 10
DENSE = "y[(gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID) % 128] = 1;"
BODIES = {
    "dense": DENSE,
    "new/modern": DENSE,
    "eight": "y[i] = subgroupAdd(1) / 8;",
    "told": "y[i] = uint(gl_SubgroupSize == told);",
    "turns": "bool plausible = gl_SubgroupSize >= 4;\ny[i] = uint(plausible && 64 / gl_SubgroupSize > 0);",
    # The shader's own barriers, in a loop, around an operation that only some subgroups reach.
    "rounds": """uint total = 0;
        for (uint round = 0; round < told % 3 + 2; round++) {
            sums[i] = 0;
            if (gl_SubgroupID % 2 == round % 2) {
                uint count = subgroupAdd(1);
                sums[i] = subgroupElect() ? count : 0;
            } else
                sums[i] = 1;
            barrier();
            for (uint other = 0; other < 128; other++) total += sums[other];
            barrier();
        }
        y[i] = uint(total == 128 * (told % 3 + 2));""",
}
FRAGMENT = """#version 450
#extension GL_KHR_shader_subgroup_vote : require
layout(location = 0) out uint color;
void main() { color = uint(subgroupAll(gl_FragCoord.x > -100)); }
"""
COVER = """#version 450
#extension GL_KHR_shader_subgroup_basic : require
void main() { gl_Position = vec4(gl_VertexIndex %% 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, %s); }
"""


@pytest.mark.long
def test_a_program_is_told_the_size_and_gets_what_it_demands(tree):
    files = {f"src/{name}.comp": COMPUTE % body for name, body in BODIES.items()}
    files |= {f"src/{path.name}": path.read_text() for path in TOP.glob("corpus/recipes/bugs/support/src/*.h")}
    files |= {
        "src/program.c": (TOP / "tests/checks/subgroups/program.c").read_text(),
        "src/cover.vert": COVER % "1",
        "src/sized.vert": COVER % "min(gl_SubgroupSize, 1)",
        "src/voting.frag": FRAGMENT,
    }
    tree.add("demo/program", TOOLS, RECIPE, files=files)
    result = tree.build("demo/program", "--check", "subgroups", "--driver", "lavapipe", code=1)

    def found(name):
        (finding,) = result.test(name)["findings"]
        assert (finding["check"], result.test(name)["unchecked"]) == ("subgroups", [])
        return finding["line"] - FIRST_LINE, finding["message"].partition(", but fails ")[2]

    def unchecked(name):
        (entry,) = result.test(name)["unchecked"]
        assert result.test(name)["findings"] == []
        return entry["reason"]

    assert {name: status for name, status in result.statuses().items() if (status == "Pass") != ("twin" in name)} == {}
    for name in ("flag-bug", "version-bug"):
        assert found(name)[1].startswith("with subgroups of 32 that hold only 16 invocations;")
    assert found("required-bug")[1].startswith("with subgroups of 4, 16, 32, 64 and 128, and")
    assert found("told-bug") == (
        1,
        "with subgroups of 128; it passes again if gl_SubgroupSize on this line alone keeps the size 8",
    )
    assert unchecked("stages-bug").startswith("with subgroups of 16, 32, 64 and 128, and")
    assert "only a compute or a fragment shader" in unchecked("stages-bug")
