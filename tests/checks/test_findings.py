"""Findings as a user meets them: under the runner kernels, and under a program of the project's own."""

from tests.support.kernels import SCALE, cases
from tests.support.tree import TOOLS, TOP, write

DEFAULT = ["races", "uninitialized", "bounds", "undefined", "sync"]
SHADERS = {
    "right": SCALE,
    "overrun": SCALE.replace("i < n", "i <= n"),
    "peek": SCALE.replace("if (i < n)\n        y[i] = x[i]", "float v = x[i]; if (i < n)\n        y[i] = v"),
    "stale": SCALE.replace("writeonly ", "").replace("x[i] * factor", "y[i] > 1e30 ? 0 : x[i] * factor"),
    "included": SCALE.replace("void main", '#include "parts/put.glsl"\nvoid main').replace("{\n", "{\n    put();\n"),
}
PUT = "\ufeffshared uint last;\r\nvoid put()\r\n{\r\n    last = gl_LocalInvocationIndex;\r\n    if (last > 99) y[0] = 0;\r\n}\r\n"
KERNELS = """
spirv:
  shaders: [{sources: "gl/*.comp", preamble: common.glsl}]
  install: share/spirv
tests:
  - {name: kernels, runner: kernels}
"""


def found(result, name):
    return [(each["check"], each["file"], each["line"], each["variable"]) for each in result.test(name)["findings"]]


def test_kernels_are_checked_unasked_and_only_a_reason_excuses_a_finding(tree):
    files = {f"src/gl/{name}.comp": text for name, text in SHADERS.items()}
    files |= {"src/gl/parts/put.glsl": PUT, "src/common.glsl": "#define A 1\n\n\n", "tests/cases.yaml": cases(*SHADERS)}
    folder = tree.add("demo/a", KERNELS, files=files)
    words = ("demo/a", "--driver=swiftshader")
    result = tree.build(*words, "--update-baseline", code=1)
    assert result.statuses() == dict.fromkeys(SHADERS, "Fail") | {"right": "Pass"}
    assert result.port()["suites"][0]["checks"] == DEFAULT
    assert ("bounds", "gl/overrun.comp", 10, "y") in found(result, "overrun")
    assert found(result, "peek") == [("bounds", "gl/peek.comp", 9, "x")]
    assert found(result, "stale") == [("uninitialized", "gl/stale.comp", 10, "y")]
    race = result.test("included")["findings"][0]
    assert (race["file"], race["shader"], race["function"]) == ("gl/parts/put.glsl", "gl/included.comp", "put")
    assert race["excerpt"][race["line"] - race["excerpt_start"]] == PUT.split("\r\n")[race["line"] - 1]
    assert result.test("peek")["message"].startswith("bounds: gl/peek.comp:9: invocation ")
    assert result.test("peek")["tries"] == []
    assert "y: written past its end, at index 40" in result.test("overrun")["message"]
    assert "all-findings.txt: bounds,gl/peek.comp,x," in result.log()
    assert not list(folder.glob("baselines/*-f*"))

    # What a release wrote for the test that fails by itself still stands; such a line excuses no other finding.
    tree.edit("recipes/demo/a/recipe.yaml", "runner: kernels", "runner: kernels, checks: []")
    plain = tree.build(*words, "--update-baseline")
    assert plain.statuses() == dict.fromkeys(SHADERS, "Pass") | {"overrun": "ExpectedFail"}
    assert plain.port()["package"]["payload"] == result.port()["package"]["payload"]
    assert "debug information" not in plain.log()
    tree.edit("recipes/demo/a/recipe.yaml", ", checks: []", "")
    excuses = "bounds,peek.*,x,thrown away\nraces,*,l*,all write, nobody cares\nuninitialized,stale.comp,x,not this\n"
    write(folder, {"baselines/all-findings.txt": excuses, "baselines/all-fails.txt": "stale,Fail\n"})
    result = tree.build(*words, code=1)
    assert result.statuses() == dict.fromkeys(SHADERS, "Pass") | {"overrun": "ExpectedFail", "stale": "Fail"}
    assert [each["excused_by"] for each in result.test("peek")["findings"]] == ["baselines/all-findings.txt:1"]
    assert result.test("overrun")["findings"][0]["excused_by"] == "baselines/swiftshader-fails.txt:1"


RACY = """#version 450
layout(local_size_x = 4) in;
shared uint s;
void main()
{
    s = gl_LocalInvocationIndex;
}
"""
PROGRAM = """
options: {LINES: {}}
spirv: {shaders: [{sources: "gl/*.comp"}], debug_option: LINES}
build: {script: cc -o dispatch dispatch.c -lvulkan}
stage: {script: 'install -D dispatch "$DESTDIR$PREFIX/bin/dispatch"'}
tests:
  - name: unlisted
    vulkan: required
    proof: process
    parse: {start: '^start (?P<name>.*)', result: '^(?P<status>Pass)'}
    script: |
      for name in racy calm; do echo start $name; dispatch $SPIRVDIR/$name.spv submit; echo Pass; done
  - name: outside
    vulkan: required
    parse: {start: '^start (?P<name>.*)', result: '^(?P<status>Pass)'}
    script: |
      dispatch $SPIRVDIR/racy.spv submit
      for name in first second; do echo start $name; dispatch $SPIRVDIR/calm.spv submit; echo Pass; done
  - name: bypass
    vulkan: required
    script: |
      echo "$HARNESS_DEBUG_INFO $OPTION_LINES $HARNESS_RERUN" > $HARNESS_ARTIFACTS/seen
      VK_INSTANCE_LAYERS=${VK_INSTANCE_LAYERS%:*} dispatch $SPIRVDIR/calm.spv submit
  - name: bare
    vulkan: required
    script: env -u HARNESS_DEBUG_MODULES dispatch $SPIRVDIR/racy.spv submit
"""


def test_a_programs_findings_reach_the_right_test(tree):
    sources = {"src/gl/racy.comp": RACY, "src/gl/same.comp": "\n" + RACY, "src/gl/calm.comp": RACY.replace("4)", "1)")}
    sources["src/dispatch.c"] = (TOP / "tests/suites/dispatch.c").read_text()
    folder = tree.add("demo/a", TOOLS, PROGRAM, files=sources)
    words = ("demo/a", "--driver=swiftshader", "--check=races")
    result = tree.build(*words, "--line-coverage", code=1)
    assert result.statuses() == dict.fromkeys(("racy", "second", "bypass", "bare"), "Fail") | {
        "calm": "Pass",
        "first": "Pass",
    }
    assert found(result, "racy") == found(result, "second") == [("races", "gl/racy.comp", 6, "s")]
    assert "also made of gl/same.comp" in result.test("racy")["message"]
    assert "outside the test" in result.test("second")["message"]
    (bare,) = result.test("bare")["findings"]
    assert (bare["file"], bare["line"], bare["shader"], bare["function"]) == (None, None, "gl/racy.comp", "main")
    assert "gl/racy.comp, OpStore at offset" in result.test("bare")["message"]
    assert [each["check"] for each in result.test("bypass")["unchecked"]] == ["races", "lines"]
    seen = (result.folder / result.test("bypass")["artifacts"][0]).read_text()
    assert seen == "1 ON harness test demo/a --driver swiftshader --line-coverage --check races -k\n"
    lines = {each["file"]: each for each in result.port()["lines"]}
    assert (6 in lines["gl/calm.comp"]["hit"], lines["gl/racy.comp"]["hit"]) == (True, [])

    write(folder, {"baselines/all-findings.txt": "races,*,*,on purpose\n"})
    result = tree.build(*words, "--option=LINES=OFF", "-k", "bypass", "-k", "bare", code=1)
    assert (result.statuses(), result.port()["options"]) == ({"bypass": "Fail", "bare": "Pass"}, {"LINES": False})
    assert "--option LINES=OFF" in (result.folder / result.test("bypass")["artifacts"][0]).read_text()
