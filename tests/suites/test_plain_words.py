"""What a newcomer reads in the first minutes: it must be true, and say what to do next."""

import re
import time
from pathlib import Path

import msgspec
import pytest

from harness.api.workspace import Workspace
from harness.jail.jail import Jail
from harness.report.terminal.summary import summary_lines
from harness.store.records import Finding, RunRecord
from harness.store.tracer import installing
from tests.support.results import port_record, result
from tests.support.tree import STAGE_OUT, C, tarball, write

SHADER = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "parts/buffer.glsl"
#include "../common/twice.glsl"
#include <size.glsl>
void main() { o[gl_GlobalInvocationID.x] = twice(o[gl_GlobalInvocationID.x]); }
"""
PARTS = {
    "gpu/parts/buffer.glsl": "layout(binding = 0) buffer O { float o[]; };\n",
    "common/twice.glsl": "float twice(float x) { return 2 * x; }\n",
    "gpu/size.glsl": "layout(local_size_x = 64) in;\n",
}


def test_init_says_what_it_made(plain_tree, tmp_path):
    assert plain_tree.run("init", tmp_path / "t").stdout.startswith("Created recipes/, patches/ and logs/ in ")


def test_a_shader_comes_with_its_includes_and_one_that_ran_was_compiled(tree, tmp_path):
    write(tmp_path, {"gpu/double.comp": SHADER, **PARTS})
    assert "not copied" not in tree.run("new", "--shader", tmp_path / "gpu/double.comp").stdout
    write(tree.path, {"recipes/misc/double/tests/cases.py": "def expected_o(o):\n    return 2 * o\n"})
    tree.edit("recipes/misc/double/recipe.yaml", "  - name: shaders\n    runner: shaders\n", "")
    assert "1 compiled by the driver, 1 ran" in tree.run("build", "misc/double", "--driver", "lavapipe").stdout
    tree.edit("recipes/misc/double/tests/cases.py", "2 * o", "3 * o")
    red = tree.run("build", "misc/double", "--driver", "lavapipe", code=1)
    assert "1 compiled by the driver, 0 ran in a passing test" in red.stdout


def test_a_shader_that_is_known_only_by_its_hash_gets_a_hint(tree):
    tree.add("demo/a")
    record = msgspec.convert(tree.build("demo/a").json, RunRecord)

    def said(shader):
        port = port_record(result("sum", shaders=(shader,)), red=True)
        return "\n".join(summary_lines(msgspec.structs.replace(record, ports=(port,)), Path("logs")))

    assert "spirv.collect" in said("sha256:0123456789abcdef")
    assert "spirv.collect" not in said("sum.comp")


def test_an_include_that_is_not_copied_is_named(plain_tree, tmp_path):
    includes = '#include "gone.glsl"\n#include "../token"\n'
    write(tmp_path, {"gpu/double.comp": SHADER + includes, "token": "secret", **PARTS})
    said = plain_tree.run("new", "--shader", tmp_path / "gpu/double.comp").stdout
    assert re.findall(r"includes (\S+), which was not copied", said) == ["gone.glsl", "../token"]
    assert not list(plain_tree.path.rglob("token"))


def test_a_wgsl_shader_is_not_read_as_glsl(plain_tree, tmp_path):
    text = "@group(0) @binding(0) var<storage, read_write> o: array<f32>;\n@compute @workgroup_size(1) fn main() {}\n"
    write(tmp_path, {"fill.wgsl": text})
    assert "only has the drivers compile" in plain_tree.run("new", "--shader", tmp_path / "fill.wgsl").stdout


def test_a_draft_with_no_build_system_does_not_pass_for_finished(tree, web):
    web.add("/hello-1.0.tar.gz", tarball({"build.zig": ""}))
    said = tree.run("new", f"{web.url}/hello-1.0.tar.gz", code=1).stdout
    assert "No CMake, Meson" in said
    assert said.endswith("Next: add the build's commands to recipes/misc/hello/recipe.yaml\n")
    tree.run("lint", "misc/hello")


@pytest.mark.parametrize(
    ("recipe", "phase"),
    [
        ("depends: {build: [no-such-package]}", "pkg-depends"),
        ("depends: {run: [no-such-package]}", "run-depends"),
        ("tests: [{name: t, script: 'true', depends: [no-such-package]}]", "test-depends"),
    ],
)
def test_a_dry_run_finds_a_package_that_does_not_exist(tree, recipe, phase):
    tree.add("demo/a", recipe)
    said = tree.run("build", "-n", "demo/a", code=1).stdout
    assert f"would fail in {phase}: " in said
    assert "no-such-package" in said
    tree.run("build", "-n", "demo/a", "--no-test", code=int(phase != "test-depends"))


def test_the_reason_for_a_build_is_the_edit_and_not_the_packages_that_it_brings(tree):
    def reason(*parts):
        tree.add("demo/a", STAGE_OUT, *parts, files={"src/out": "", "src/a.comp": "#version 450\nvoid main() {}\n"})
        return tree.build("demo/a", "-n").port()["reason"]

    reason()
    tree.build("demo/a")
    assert reason("spirv: {shaders: [{sources: a.comp}]}") == "recipe spirv changed"
    assert reason(C) == "recipe depends changed, gcc added, libc6-dev added"


def test_installing_a_test_root_is_no_part_of_the_suites_time(tree, monkeypatch):
    """The clock jumps by an hour where the root would be installed, so nothing depends on this machine's speed."""
    jumps, monotonic, root = [], time.monotonic, Jail.root

    def slow_at_first(jail, resolved, log):
        if "libc6-dev" in resolved.request and not jumps:
            with installing("packages"):
                jumps.append(3600)
        return root(jail, resolved, log)

    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(jumps))
    monkeypatch.setattr(Jail, "root", slow_at_first)
    monkeypatch.setenv("HARNESS_CACHE", tree.env["HARNESS_CACHE"])
    tree.add("demo/a", "tests: [{name: t, script: 'true', depends: [gcc, libc6-dev]}]")
    Workspace(tree.path, engine="bwrap").build("demo/a", until="package")
    assert not jumps
    (port,) = Workspace(tree.path, engine="bwrap").build("demo/a").ports
    seconds = {phase.name: phase.seconds for phase in port.phases}
    assert max(port.suites[0].seconds, seconds["test"]) < 3600 <= seconds["test-depends"]


def test_the_summary_asks_for_debug_information_and_has_the_nights_verdict(tree):
    tree.add("demo/a")
    record = msgspec.convert(tree.build("demo/a").json, RunRecord)

    def said(**changes):
        return "\n".join(summary_lines(msgspec.structs.replace(record, **changes), Path("logs")))

    def found(**place):
        finding = Finding(check="races", message="a race", instruction="OpLoad", **place)
        return (port_record(result("sum", findings=(finding,)), red=True),)

    assert "compile the shaders with -g" in said(ports=found())
    assert "compile the shaders with -g" not in said(ports=found(file="sum.comp", line=3))
    assert "\nPASS: " in said()
    assert "\nREGRESSED: " in said(night_fault="regressed")
