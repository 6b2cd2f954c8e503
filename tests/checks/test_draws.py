"""The checks on draws that are made in rarer ways. The corpus has the everyday bugs."""

from pathlib import Path

import pytest

from tests.support.tree import TOOLS, TOP

SUPPORT = TOP / "corpus/recipes/bugs/support/src"
FILES = {
    **{f"src/{path.name}": path.read_text() for path in Path(__file__).with_name("drawing_port").iterdir()},
    **{f"src/corpus/{path.name}": path.read_text() for path in SUPPORT.iterdir()},
}
RECIPE = """
    spirv: {shaders: [{sources: ["*.comp", "*.vert", "*.frag", "*.task", "*.mesh"], target: vulkan1.3}]}
    build:
      script: for name in shaders passes large; do cc -Wall -Werror -I. -o $name $name.c -lvulkan; done
    stage: {script: install -D -t "$DESTDIR$PREFIX/libexec" shaders passes large}
    tests:
""" + "".join(
    f"""      - name: {name}
        vulkan: required
        checks: [races, uninitialized, bounds, undefined, sync]
        list: $PREFIX/libexec/{name}
        script: $PREFIX/libexec/{name} "$@"
        batch: 30
"""
    for name in ("shaders", "passes", "large")
)
UNWRITTEN = "ends without having written the r of colour, which colour attachment 0 stores"
BUGS = {
    "discarded": ("races", "layers.frag", 21, "in the same draw"),
    "last-fragment": ("races", "last.frag", 14, "writes the same bytes at last.frag:9"),
    "vertex-twice": ("races", "keep.vert", 7, "of instance 0 writes words"),
    "tasks": ("races", "handed.mesh", 14, "with no barrier between"),
    "million": ("races", "wide.frag", 11, "a fragment at (1023, 1023)"),
    "two-draws": ("sync", "layers.frag", 21, "overwrites what an earlier vkCmdDraw"),
    "unread-uniform": ("sync", "setting.frag", 10, "vkCmdDraw (wanted at setting.frag:10) reads"),
    "indices": ("sync", "count.comp", 6, "vkCmdDrawIndexed (for its indices) reads"),
    "shader-objects": ("sync", "count.comp", 6, "wrote at byte 32 of the memory"),
    "mesh": ("sync", "corners.mesh", 9, "vkCmdDrawMeshTasksEXT"),
    "dependency": ("sync", "look.frag", 5, "vkCmdBeginRenderPass (for an attachment) wrote"),
    "earlier-stage": ("sync", "look.frag", 5, "destination stages"),
    "shadow-map": ("sync", "shadow.frag", 5, "source stages"),
    "not-loaded": ("uninitialized", "look.frag", 5, "where nothing has written it"),
    "secondary": ("uninitialized", "partly.frag", 12, UNWRITTEN),
    "write-mask": ("uninitialized", "partly.frag", 12, UNWRITTEN),
}
LACKING = {"lavapipe": (), "swiftshader": ("shader-objects", "mesh", "tasks")}


@pytest.mark.parametrize("driver", ["lavapipe", pytest.param("swiftshader", marks=pytest.mark.long)])
def test_each_fault_of_a_draw_is_named_and_its_twin_is_clean(tree, driver):
    tree.add("demo/draws", TOOLS, RECIPE, files=FILES)
    result = tree.build("demo/draws", "--driver", driver, code=1)
    tests = {test["name"]: test for test in result.port()["tests"]}
    assert len(tests) == 2 * len(BUGS), result
    for name, (*place, words) in BUGS.items():
        bug, twin = tests[f"{name}-bug"], tests[f"{name}-twin"]
        if name in LACKING[driver]:
            assert (bug["status"], twin["status"]) == ("Skip", "Skip")
            continue
        assert (twin["status"], twin["findings"]) == ("Pass", []), (name, twin["message"])
        assert {(each["check"], each["file"], each["line"]) for each in bug["findings"]} == {(*place,)}, bug["message"]
        assert any(words in each["message"] for each in bug["findings"]), bug["message"]
        assert (bug["status"], bug["unchecked"]) == ("Fail", [])
