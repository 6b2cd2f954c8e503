from tests.suites.test_witness import PROGRAM
from tests.support.kernels import SCALE, cases
from tests.support.tree import TOOLS, write

ON_ONE = ("--driver", "lavapipe")
RECIPE = """
spirv: {shaders: [{sources: "*.comp"}]}
build: {script: cc -o dispatch dispatch.c -lvulkan}
stage: {script: 'install -D dispatch "$DESTDIR$PREFIX/bin/dispatch"; cat *.comp > "$DESTDIR$PREFIX/bin/embedded"'}
drivers: [lavapipe]
coverage: {floor: 60}
tests:
  - {name: compile, runner: shaders}
  - name: s
    vulkan: required
    list: printf '%s\\n' work-submit helper-submit work-cpu
    script: dispatch "$SPIRVDIR/${1%-*}.spv" "${1#*-}"
    cpu: ["*-cpu"]
  - name: fixture
    vulkan: required
    list: echo t; echo cpu
    cpu: [cpu]
    script: |
      [ $1 = t ] || exit 0
      dispatch "$SPIRVDIR/helper.spv" submit
      echo "harness: start t"; dispatch "$SPIRVDIR/unused.spv" submit; echo "harness: Pass t"
"""


def ran(result):
    return [f"{test['suite']}/{test['name']}" for test in result.port()["tests"]]


def test_a_changed_shader_runs_the_tests_that_dispatched_it(tree):
    helper = PROGRAM["src/helper.comp"] + '#ifdef NEVER\n#include "part.glsl"\n#endif\n'
    files = PROGRAM | {"src/helper.comp": helper, "src/part.glsl": ""}
    folder = tree.add("demo/a", TOOLS, RECIPE, files=files)
    full = tree.build("demo/a")

    write(folder, {"src/part.glsl": "// no module changes with this\n"})
    result = tree.build("demo/a", "--affected")
    assert (ran(result), result.port()["coverage"]) == (["s/helper-submit", "fixture/t"], [])
    assert [(each["unaffected"], each["changed"]) for each in result.port()["suites"]] == [
        (3, ["part.glsl"]),
        (2, ["part.glsl"]),
        (1, ["part.glsl"]),
    ]
    tree.run("diff", full.json["id"], "latest")

    write(folder, {"src/part.glsl": ""})
    lines = PROGRAM["src/work.comp"].splitlines()
    patch = f"--- work.comp.orig\n+++ work.comp\n@@ -3,2 +3,2 @@\n {lines[2]}\n-{lines[3]}\n+void main() {{ s = 7; }}\n"
    write(tree.path, {"patches/demo/a/patch-work.comp": patch})
    said = tree.run("build", "demo/a", "--affected").stdout
    assert "--affected: 2 ran, and 6 tests did not" in said
    assert f"--affected: work.comp changed since run {full.json['id']}" in said
    assert "Pass: s/work-submit" in (log := (tree.path / "logs/latest/demo___a.log").read_text())
    assert "Pass: compile/work " in log


def test_a_changed_kernel_case_runs_alone_and_a_broken_shader_is_caught(tree):
    recipe = 'spirv: {shaders: [{sources: "*.comp"}]}\ntests: [{name: k, runner: kernels, checks: []}]'
    other = SCALE.replace("16", "8")
    files = {"src/one.comp": SCALE, "src/two.comp": other, "tests/cases.yaml": cases("one", "two")}
    folder = tree.add("demo/a", recipe, files=files)
    tree.build("demo/a", *ON_ONE)

    more = cases("one").replace("cases:\n", "").replace("name: one", "name: new")
    write(folder, {"tests/cases.yaml": "# every line moves\n" + cases("one", "two") + more})
    assert ran(tree.build("demo/a", "--affected", *ON_ONE)) == ["k/new"]

    write(folder, {"tests/cases.yaml": cases("one", "two").replace("n: 40", "n: 41", 1).replace("40", "41", 2)})
    write(folder, {"src/two.comp": other.replace("* factor", "+ factor")})
    result = tree.build("demo/a", "--affected", *ON_ONE, code=1)
    assert result.statuses() == {"one": "Pass", "two": "Fail"}
    assert "first failure: Fail for the test two" in result.stderr
