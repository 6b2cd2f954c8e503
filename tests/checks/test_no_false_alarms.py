"""Correct programs that look like faults. Each has a broken form too, which shows that the check was awake.

A shader in tricky/shaders/ names its check in its first comment, and gives `y` as NumPy in another. It runs as four
workgroups of 64, and may use a buffer at binding 2, which holds 1,024 zeros unless `z` and `content` say otherwise.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness.guest.protocol.checks import POISON
from tests.support.tree import TOOLS, TOP

HERE = Path(__file__).with_name("tricky")
SHADERS = {path.stem: path.read_text() for path in sorted(HERE.glob("shaders/*.comp"))}
FOUR = [f"--check={name}" for name in ("races", "uninitialized", "bounds", "undefined")]
# The check that catches the broken form of each of the program's cases, where that is not `bounds`.
PROGRAMS = {
    "dynamic-offsets": "races",
    "large": "races",
    "storage-image": "uninitialized",
    "libraries": "undefined",
    "aliased-memory": "uninitialized",
    "uniform-index": "undefined",
}
# The checks that cannot follow a case, and must say so.
UNCHECKED = {"secondary": {"races", "sync"}}
SHADERS_RECIPE = """
spirv:
  shaders:
    - sources: shaders/*.comp
      preamble: preamble.glsl
      target: vulkan1.2
      optimize: {}
      variants: {{bug: {{BUG: 1}}, twin: {{BUG: 0}}}}
tests: [{{name: kernels, runner: kernels, checks: [], batch: 100}}]
"""
PROGRAM_RECIPE = """
spirv:
  shaders:
    - {sources: [program/next.comp, program/volume.comp, program/texels.comp, program/*.vert]}
    - {sources: [program/choose.comp, program/*.frag], variants: {bug: {BUG: 1}, twin: {BUG: 0}}}
build: {script: 'for name in binding features; do cc -Wall -Werror -o $name program/$name.c -lvulkan; done'}
stage: {script: install -D -t "$DESTDIR$PREFIX/bin" binding features}
tests:
  - {name: binding, vulkan: required, list: binding, script: binding "$@"}
  - {name: features, vulkan: required, list: features, script: features "$@"}
"""


def cases_of(name, text):
    said = dict(re.findall(r"(?m)^// (\w+) = (.*)", text))
    buffers = {
        "x": {"shape": 256, "make": "np.arange(256) * 389 % 997 + 1"},
        "y": {"shape": 256, "make": "np.zeros(256)", "expect": said["y"]},
    }
    if "binding = 2" in text:
        length, kind = said.get("z", "1024 uint32").split()
        buffers["z"] = {"type": kind, "shape": length, "make": said.get("content", f"np.zeros({length})")}
        buffers["z"] |= {} if "content" in said else {"scratch": True}
    case = {"groups": 4, "let": {"POISON": POISON}, "bind": dict(enumerate(buffers)), "buffers": buffers}
    case |= {"spec": said["spec"]} if "spec" in said else {}
    return [{"name": f"{name}-{form}", "module": f"{name}.{form}", **case} for form in ("twin", "bug")]


def sources(*patterns):
    return {f"src/{path.relative_to(HERE)}": path.read_text() for pattern in patterns for path in HERE.glob(pattern)}


def add_shaders(tree, optimize):
    cases = [case for name, text in SHADERS.items() for case in cases_of(name, text)]
    files = sources("preamble.glsl", "shaders/*") | {"tests/cases.yaml": json.dumps({"cases": cases}, indent=1)}
    tree.add("tricky/shaders", SHADERS_RECIPE.format(optimize), files=files)


def add_program(tree):
    shutil.copytree(TOP / "corpus/recipes/bugs/support", tree.path / "recipes/bugs/support")
    tree.add("tricky/program", TOOLS.replace("[", "[bugs/support, "), PROGRAM_RECIPE, files=sources("program/*"))


def faults(result, check_of):
    """The twins that are flagged or wrong, and the bugs that their check misses. Only SwiftShader may skip."""
    tests = [test for test in result.port()["tests"] if (test["status"], test["driver"]) != ("Skip", "swiftshader")]
    assert len(tests) >= 20, result

    def is_right(test):
        name, _, form = test["name"].rpartition("-")
        if {entry["check"] for entry in test["unchecked"]} != UNCHECKED.get(name, set()):
            return False
        if form == "bug":
            return any(finding["check"] == check_of(name) and finding["line"] for finding in test["findings"])
        # Where it is not checked, a wrong result would add a line to the message.
        only_unchecked = all("was not checked" in line for line in test["message"].splitlines())
        return test["status"] == "Pass" or (name in UNCHECKED and only_unchecked)

    return [(test["name"], test["driver"], test["message"]) for test in tests if not is_right(test)]


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.parametrize(
    ("driver", "optimize"),
    [
        ("lavapipe", "none"),
        long("lavapipe", "performance"),
        long("swiftshader", "none"),
        long("swiftshader", "performance"),
    ],
)
def test_tricky_shaders_are_flagged_only_when_broken(tree, driver, optimize):
    add_shaders(tree, optimize)
    result = tree.build("tricky/shaders", *FOUR, f"--driver={driver}", code=1)
    assert len(result.statuses()) == 2 * len(SHADERS)
    assert faults(result, lambda name: re.search(r"// (\w+):", SHADERS[name])[1]) == []


@pytest.mark.parametrize("driver", ["lavapipe", long("swiftshader")])
def test_rare_ways_to_bind_and_to_run_are_flagged_only_when_broken(tree, driver):
    add_program(tree)
    result = tree.build("tricky/program", *FOUR, "--check=sync", f"--driver={driver}", code=1)
    assert faults(result, lambda name: PROGRAMS.get(name, "bounds")) == []
