"""From a checkout with no recipe to a verdict, with no line edited."""

import subprocess

import pytest

from tests.support.tree import TOP, tarball, write

SHADER = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n"
CMAKE = """\
cmake_minimum_required(VERSION 3.24)
project(Blur VERSION 0.3 LANGUAGES C)
option(BLUR_BUILD_TESTS "Build the tests" OFF)
find_package(Vulkan REQUIRED)
add_subdirectory(libs/part)
include(FetchContent)
FetchContent_Declare(fetched URL {url})
FetchContent_MakeAvailable(fetched)
add_custom_command(OUTPUT blur.spv DEPENDS shaders/blur.comp
                   COMMAND Vulkan::glslc ${{CMAKE_SOURCE_DIR}}/shaders/blur.comp -o blur.spv)
add_executable(blur main.c blur.spv)
target_link_libraries(blur Vulkan::Vulkan part fetched)
if(BLUR_BUILD_TESTS)
  enable_testing()
  add_test(NAME blur COMMAND blur blur.spv submit)
endif()
"""
DOUBLE = """\
from importlib.resources import files

import numpy
from wgpu.utils.compute import compute_with_buffers


def double(values):
    shader = files(__name__).joinpath("double.wgsl").read_text()
    return numpy.frombuffer(compute_with_buffers({0: values}, {1: (len(values), "f")}, shader, n=len(values))[1], "f4")
"""
WGSL = """\
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) i: vec3u) { y[i.x] = 2.0 * x[i.x]; }
"""


def git(folder, *words):
    settings = ("-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "protocol.file.allow=always")
    return subprocess.run(["git", *settings, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, files):
    write(folder, files)
    for words in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "a")):
        git(folder, *words)


def library(name):
    return {"CMakeLists.txt": f"add_library({name} a.c)", "a.c": f"int {name}(void) {{ return 0; }}"}


def test_cmake_with_a_submodule_and_fetchcontent(tree, web, tmp_path):
    web.add("/fetched.tar.gz", tarball(library("fetched")))
    commit(tmp_path / "part", library("part"))
    files = {
        "CMakeLists.txt": CMAKE.format(url=f"{web.url}/fetched.tar.gz"),
        "main.c": (TOP / "tests/suites/dispatch.c").read_text(),
        "shaders/blur.comp": SHADER,
    }
    commit(tree.path, files)
    git(tree.path, "submodule", "add", "-q", str(tmp_path / "part"), "libs/part")
    tree.run("init", "--here")
    commit(tree.path, {})

    built = tree.build("--driver", "lavapipe")
    assert (built.port()["origin"], built.port()["version"]) == ("project/blur", "0.3")
    assert {(test["suite"], test["status"]) for test in built.port()["tests"]} == {
        ("shaders", "Pass"),
        ("tests", "Pass"),
    }
    assert git(tree.path, "status", "--porcelain") == ""


@pytest.mark.long
def test_python_with_wgpu(tree):
    files = {
        "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
        '[project]\nname = "twice"\nversion = "0.1"\ndependencies = ["numpy", "wgpu"]\n',
        "src/twice/__init__.py": DOUBLE,
        "src/twice/double.wgsl": WGSL,
        "tests/test_twice.py": "import numpy\nfrom twice import double\n\n"
        "def test_double():\n    assert list(double(numpy.arange(3, dtype='f4'))) == [0, 2, 4]\n",
    }
    commit(tree.path, files)
    tree.run("init", "--here")
    assert [test["status"] for test in tree.build().port()["tests"]] == ["Pass"] * 4

    tree.edit("src/twice/double.wgsl", "2.0", "3.0")
    assert [test["status"] for test in tree.build(code=1).port()["tests"] if test["suite"] == "tests"] == ["Fail"] * 2


def test_shaders_are_drafted_only_if_they_compile_alone(tree):
    rays = "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n"
    files = {
        "a/one.comp": SHADER,
        "a/two.comp": SHADER.replace("void", '#include "common.glsl"\nvoid'),
        "a/common.glsl": "float half_of(float x) { return x / 2; }\n",
        "b/plain.comp": SHADER,
        "b/typed.comp": SHADER.replace("{}", "{ TYPE x; }"),
        "b/rays.rgen": rays,
        "vendor/other.comp": SHADER,
        "build/ignored.comp": SHADER,
        ".gitignore": "build/",
    }
    commit(tree.path, files)
    assert "1 shader that cannot be compiled alone: b/typed.comp" in tree.run("init", "--here").text
    assert tree.build("--no-test").port()["spirv"]["modules"] == 4
    assert "a/*.comp" in (tree.path / "harness.yaml").read_text()


def test_init_replaces_nothing(plain_tree):
    assert "is not in a git checkout" in plain_tree.run("init", "--here", code=2).text
    commit(plain_tree.path, {"harness.yaml": "mine", ".gitlab-ci.yml": "mine"})
    for flags in ((), ("--ci", "gitlab")):
        assert "exists already" in plain_tree.run("init", "--here", *flags, code=2).text
    plain_tree.run("init", "--here", "--ci", "github", "--harness-from", "https://github.com/a/harness@v2")
    assert git(plain_tree.path, "status", "--porcelain") == "?? .github/\n"
    assert "uses: a/harness@v2" in (plain_tree.path / ".github/workflows/harness.yml").read_text()
