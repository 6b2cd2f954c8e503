"""`harness mutate` and `harness trim`, on real drivers."""

from pathlib import Path

import pytest

from tests.support.kernels import add_scale
from tests.support.tree import TOOLS

PICK = """#version 450
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform P { int stride; float bias; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    float v = x[i / uint(stride)];
    if (bias > 100)
        v = -v;
    y[i] = v + bias;
}
"""
RECIPE = """
drivers: [lavapipe]
spirv: {shaders: [{sources: "*.comp"}]}
tests: [{name: k, runner: kernels, checks: []}]
"""
STRIDE, NEGATION, BIAS = "`i / stride` became `i * stride`", "`-v` became `v`", "`v + bias` became `v - bias`"


def case(name, stride=1, bias=0.0, tolerance=1e-6):
    return (
        f"  - {{name: {name}, module: pick, threads: 8, push: {{stride: {stride}, bias: {bias}}},"
        f" tolerance: {{absolute: {tolerance}}},"
        f" buffers: {{x: {{shape: 64}}, y: {{expect: 'x[np.arange(8) // {stride}] + {bias}'}}}}}}\n"
    )


def add_pick(tree, *cases, files=()):
    own = {"src/pick.comp": PICK, "tests/cases.yaml": "cases:\n" + "".join(cases), **dict(files)}
    return tree.add("demo/pick", RECIPE, files=own)


def fates(result):
    return {fault["change"]: fault["fate"] for fault in result.json["mutation"]["faults"]}


def test_each_survivor_is_told_with_its_line_and_its_reason_and_a_better_test_catches_it(tree):
    cases = case("plain"), case("lax", bias=0.001, tolerance=0.01)
    add_pick(tree, *cases, files={"src/idle.comp": PICK.replace("100", "200")})
    late = tree.run("mutate", "demo/pick", "--time", "0.000001", "--floor", "1", code=1)
    assert "The time ran out after" in late.stdout
    found = tree.run("mutate", "demo/pick", "--shader", "pick.comp", "--json")
    assert [fates(found)[each] for each in (STRIDE, NEGATION, BIAS)] == ["no-difference", "not-reached", "unnoticed"]
    assert fates(found)["`y[i] = v + bias` is dropped"] == "caught"
    assert not (tree.path / "logs/latest").exists()  # it is no verdict on the port

    told = tree.run("mutate", "demo/pick", "--floor", "50", code=1).stdout
    assert f"pick.comp:9: {STRIDE}\n    | float v = x[i / uint(stride)];\n    tests get here, but" in told
    assert "   0.0%       0        7         7  idle.comp" in told

    add_pick(tree, *cases, case("strided", stride=2, bias=0.5))
    better = tree.run("mutate", "demo/pick", "--shader", "pick*", "--json").json["mutation"]["faults"]
    catchers = {fault["change"]: fault["caught_by"] for fault in better}
    assert [catchers[each] for each in (STRIDE, NEGATION, BIAS)] == ["k/strided", None, "k/strided"]


def test_trim_leaves_out_what_adds_nothing_and_a_new_test_runs(tree):
    cases = case("plain"), case("lax", stride=2, bias=0.001, tolerance=0.01), case("exact", stride=2, bias=0.001)
    # The old list makes the lax test the cheaper, and only a planted fault shows that it is the weaker.
    folder = add_pick(tree, *cases, files={"baselines/redundant.txt": "format 1\nk/exact\nk/plain\nk/gone\n"})
    trimmed = tree.run("trim", "demo/pick", "--json").json["mutation"]["trimmed"]
    assert (trimmed["redundant"], trimmed["kept_for_faults"]) == (["k/plain"], 1)
    assert (folder / "baselines/redundant.txt").read_text().endswith("\nformat 1\nshare 100\nk/plain\n")

    add_pick(tree, *cases, case("plain2"))
    usual = tree.build("demo/pick")
    assert list(usual.statuses()) == ["lax", "exact", "plain2"]
    assert usual.port()["suites"][0]["redundant"] == 1
    assert list(tree.build("demo/pick", "-k", "k/plain").statuses()) == ["plain"]
    assert len(tree.build("demo/pick", "--full").statuses()) == 4


def test_a_test_that_may_flake_catches_nothing_and_a_pattern_sees_no_suite_without_a_slash(tree):
    add_pick(
        tree, case("plain"), case("strided", stride=2, bias=0.5), files={"baselines/all-flakes.txt": "strided\nk\n"}
    )
    faults = tree.run("mutate", "demo/pick", "--json").json["mutation"]["faults"]
    assert {fault["caught_by"] for fault in faults} == {"k/plain", None}


def test_nothing_is_left_out_while_a_test_fails(tree):
    folder = add_pick(tree, case("plain"), case("wrong", bias=200.0))
    assert "no test is left out while some fail: k/wrong" in tree.run("trim", "demo/pick", code=1).stdout
    assert not (folder / "baselines").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["mutate"], "no port is named"),
        (["mutate", "demo/scale", "--faults", "-1"], "faults"),
        (["mutate", "demo/scale", "--floor", "101"], "is no percentage"),
        (["mutate", "demo/scale", "--line-coverage"], "does not work with mutate"),
        (["trim", "demo/plain"], "no suite of demo/plain runs shaders"),
    ],
)
def test_wrong_arguments_are_refused_before_any_build(plain_tree, words, cause):
    add_scale(plain_tree)
    plain_tree.add("demo/plain", "tests: [{name: t, script: 'true'}]")
    assert cause in plain_tree.run(*words, code=2).stderr


SUM = "#version 450\nlayout(binding = 0) buffer B { int b[]; };\nvoid main() { b[0] += 5; }\n"
PROGRAM = f"""
{TOOLS}
drivers: [lavapipe]
spirv: {{shaders: [{{sources: "*.comp"}}]}}
build: {{script: cc -o adds adds.c -lvulkan}}
stage: {{script: 'install -D adds "$DESTDIR$PREFIX/bin/adds"'}}
"""


def add_program(tree, suite):
    files = {"src/sum.comp": SUM, "src/adds.c": Path(__file__).with_name("adds.c").read_text()}
    tree.add("demo/adds", PROGRAM, f"tests: [{{name: s, vulkan: required, {suite}}}]", files=files)


def test_a_fault_is_planted_however_the_program_hands_over_its_code(tree):
    add_program(tree, """list: 'printf "%s\\n" module inline object', script: 'adds "$SPIRVDIR/sum.spv" $1'""")
    for how in ("module", "inline", "object"):
        faults = tree.run("mutate", "demo/adds", "-k", how, "--json").json["mutation"]["faults"]
        assert [fault["caught_by"] for fault in faults] == [f"s/{how}"] * 4


def test_a_test_that_also_fails_with_no_fault_catches_none(tree):
    add_program(tree, """script: 'adds "$SPIRVDIR/sum.spv" module; test -n "$HARNESS_CHECKS"'""")
    found = tree.run("mutate", "demo/adds", "--json", "--floor", "1", code=1)
    assert set(fates(found).values()) == {"not-planted"}
