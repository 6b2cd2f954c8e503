import json
from pathlib import Path

import pytest

from tests.support.kernels import add_scale
from tests.support.tree import TOOLS, write

SHADER = "#version 450\nlayout(local_size_x = {}) in;\nshared int s;\nvoid main() {{ s = {}; }}\n"
PROGRAM = {
    "src/dispatch.c": Path(__file__).with_name("dispatch.c").read_text(),
    "src/work.comp": SHADER.format(1, 1),
    "src/helper.comp": SHADER.format(2, 2),
    "src/unused.comp": SHADER.format(3, 3),
}
BUILD = """
spirv: {shaders: [{sources: "*.comp"}]}
build: {script: cc -o dispatch dispatch.c -lvulkan}
stage: {script: 'install -D dispatch "$DESTDIR$PREFIX/bin/dispatch"'}
"""


def suite(names, more=""):
    return f"""
    tests:
      - name: s
        vulkan: required
        list: printf '%s\\n' {names}
        script: dispatch "$SPIRVDIR/${{1%-*}}.spv" "${{1#*-}}"
        {more}
    """


def test_only_a_submitted_dispatch_of_a_real_shader_is_proof(tree):
    names = "work-submit work-cpu work-empty work-record helper-submit unused-cpu"
    tree.add("demo/a", TOOLS, BUILD, suite(names, "helpers: {helper.comp: []}\n        cpu: [unused-*]"), files=PROGRAM)
    result = tree.build("demo/a", code=1)
    for driver in ("lavapipe", "swiftshader"):
        assert result.statuses(driver) == dict.fromkeys(names.split(), "NoDispatch") | {
            "work-submit": "Pass",
            "unused-cpu": "Pass",
        }
    passed = result.test("work-submit")
    assert (passed["dispatches"], passed["shaders"], passed["device"][:8]) == (2, ["work.comp"], "llvmpipe")
    assert "only helpers: helper.comp" in result.test("helper-submit")["message"]
    assert {s["source"]: s["dispatched"] for s in result.port()["coverage"]} == {
        "work.comp": ["lavapipe", "swiftshader"],
        "helper.comp": [],
        "unused.comp": [],
    }
    assert [(d["name"], d["subgroup_size"]) for d in result.port()["drivers"]] == [("lavapipe", 8), ("swiftshader", 4)]
    assert result.port()["status"] == "built"


def test_a_coverage_floor(tree):
    tree.add("demo/a", TOOLS, BUILD, suite("work-submit"), "coverage: {floor: 50}", files=PROGRAM)
    assert "under its floor of 50%" in tree.build("demo/a", code=1).port()["failure"]["message"]


def test_validate_fails_a_test_that_misuses_vulkan(tree):
    tree.add("demo/a", TOOLS, BUILD, suite("work-submit work-invalid"), files=PROGRAM)
    tree.build("demo/a", "--driver=swiftshader")
    result = tree.build("demo/a", "--driver=swiftshader", "--validate", code=1)
    assert result.statuses() == {"work-submit": "Pass", "work-invalid": "Fail"}
    assert "VUID-VkFenceCreateInfo-flags" in result.test("work-invalid")["message"]
    assert "vkCreateFence(): pCreateInfo->flags" in result.test("work-invalid")["message"]


def test_the_witness_works_under_ctest_and_without_marks(tree):
    lists = """cmake_minimum_required(VERSION 3.20)
    project(a C)
    enable_testing()
    add_executable(dispatch dispatch.c)
    target_link_libraries(dispatch vulkan)
    install(TARGETS dispatch)
    add_test(NAME "on, the driver" COMMAND dispatch /port/spirv/work.spv submit)
    add_test(NAME fallback COMMAND dispatch /port/spirv/work.spv cpu)
    add_test(NAME fails COMMAND false)
    add_test(NAME crashes COMMAND sh -c "kill -SEGV $$")
    """
    tests = """
    uses: cmake
    spirv: {shaders: [{sources: work.comp}]}
    tests:
      - {name: ctest, runner: ctest, vulkan: required}
      - name: unmarked
        vulkan: required
        script: dispatch $SPIRVDIR/work.spv submit; echo one=ok; echo two=ok
        parse: {result: '(?P<name>\\w+)=(?P<status>\\w+)'}
    """
    tree.add("demo/a", TOOLS, tests, files=PROGRAM | {"src/CMakeLists.txt": lists})
    result = tree.build("demo/a", "--driver=swiftshader", code=1)
    assert result.statuses() == {
        "on, the driver": "Pass",
        "fallback": "NoDispatch",
        "fails": "Fail",
        "crashes": "Crash",
        "one": "Pass",
        "two": "Pass",
    }
    assert [record["proof"] for record in result.port()["suites"]] == ["test", "process"]
    assert result.test("one")["dispatches"] is None


def test_drivers_that_disagree_are_pointed_out(tree):
    tree.add("demo/a", "tests: [{name: s, vulkan: required, cpu: s, script: 'test $HARNESS_DRIVER = lavapipe'}]")
    assert "s/s: Fail on swiftshader; Pass on lavapipe" in tree.run("build", "demo/a", code=1).stdout


def test_any_driver_can_be_given_by_its_manifest(tree, tmp_path):
    add_scale(tree)
    tree.build("demo/scale", "--driver=swiftshader")
    library = next(tree.cache.glob("entries/drivers/*/*/libvk_swiftshader.so"))
    manifest = {"file_format_version": "1.0.0", "ICD": {"library_path": str(library), "api_version": "1.3.0"}}
    write(tmp_path, {"mine.json": json.dumps(manifest)})
    assert tree.build("demo/scale", "--driver-file", tmp_path / "mine.json").statuses("mine") == {"scale": "Pass"}


@pytest.mark.long
def test_ggml_without_its_device_variable_is_no_dispatch(tree):
    import shutil

    from harness.store.cache import default_folder
    from tests.support.tree import TOP

    tree.env["HARNESS_CACHE"] = str(default_folder())
    shutil.copytree(TOP / "recipes/math/ggml", tree.path / "recipes/math/ggml")
    assert tree.build("math/ggml", "-k", "device/").statuses() == {"device": "Pass"}
    tree.edit("recipes/math/ggml/recipe.yaml", "      GGML_VK_VISIBLE_DEVICES: 0\n", "")
    assert tree.build("math/ggml", "-k", "device/", code=1).statuses() == {"device": "NoDispatch"}
