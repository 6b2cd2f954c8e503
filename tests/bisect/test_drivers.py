"""Causes of failures on real drivers."""

import pytest

from tests.support.bisecting import adding, within_budget
from tests.support.kernels import SCALE, add_scale, cases
from tests.support.tree import write

# Right only where a subgroup has 8 invocations, as on lavapipe. SwiftShader's have 4.
BY_SUBGROUP = SCALE.replace("#version 450", "#version 450\n#extension GL_KHR_shader_subgroup_basic : require").replace(
    "* factor;", "* factor * (gl_SubgroupSize / 8.0);"
)
PAST_THE_END = "--- scale.comp\n+++ scale.comp\n@@ -10,2 +10,2 @@\n-        y[i] = x[i] * factor;\n+        y[i] = x[i] * factor + min(abs(x[i + 1]), 0.0);\n }\n"


def add_noise(tree, night):
    write(tree.path / "recipes/demo/scale", {f"tests/data{n}": night for n in range(20)})
    write(tree.path / "patches/demo/scale", {f"patch-{n}": adding(f"note{n}", night) for n in range(10)})


@pytest.mark.long
def test_a_driver_among_thirty_changes(tree):
    write(add_scale(tree), {"src/scale.comp": BY_SUBGROUP})
    tree.edit("recipes/demo/scale/recipe.yaml", '"*.comp"', '"*.comp", target: vulkan1.1')
    add_noise(tree, "old")
    good = tree.build("demo/scale", "--driver=lavapipe").folder
    add_noise(tree, "new")
    bad = tree.build("demo/scale", "--driver=swiftshader", code=1).folder
    found = tree.run("bisect", good, bad, "--json").json
    (cause,) = found["cause"]
    assert [cause[key] for key in ("kind", "old", "new")] == ["driver", "lavapipe", "swiftshader"]
    assert within_budget(found["trials"], found["answers"][0]["changed"])


@pytest.mark.long
def test_the_same_run_twice_compares_its_drivers(tree):
    write(add_scale(tree), {"src/scale.comp": BY_SUBGROUP})
    tree.edit("recipes/demo/scale/recipe.yaml", '"*.comp"', '"*.comp", target: vulkan1.1')
    tree.build("demo/scale", code=1)
    assert "driver swiftshader: lavapipe -> swiftshader" in tree.run("bisect", "latest", "latest").stdout


@pytest.mark.long
def test_a_finding_on_both_drivers_is_searched_once(tree):
    add_scale(tree)
    add_noise(tree, "old")
    good = tree.build("demo/scale").folder
    add_noise(tree, "new")
    write(tree.path, {"patches/demo/scale/patch-5-halo": PAST_THE_END})
    found = tree.run("bisect", good, tree.build("demo/scale", code=1).folder, "--json").json
    (answer,) = found["answers"]
    assert (answer["symptom"]["kind"], answer["symptom"]["what"], len(answer["explains"])) == ("finding", "bounds", 1)
    assert [cause["name"] for cause in found["cause"]] == ["patch-5-halo"]
    assert within_budget(found["trials"], answer["changed"])


@pytest.mark.long
def test_a_check_that_only_the_bad_run_had_is_the_cause(tree):
    folder = add_scale(tree)
    write(folder, {"src/scale.comp": BY_SUBGROUP, "tests/cases.yaml": cases("scale")})
    tree.edit("recipes/demo/scale/recipe.yaml", '"*.comp"', '"*.comp", target: vulkan1.1')
    good = tree.build("demo/scale", "--driver=lavapipe").folder
    write(folder, {"tests/note": ""})
    bad = tree.build("demo/scale", "--driver=lavapipe", "--check=subgroups", code=1).folder
    assert "option --check subgroups: OFF -> ON" in tree.run("bisect", good, bad).stdout
