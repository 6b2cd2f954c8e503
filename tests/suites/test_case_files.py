import pytest

from harness.errors import InputError
from harness.recipe.tree import load_port
from harness.suites.runners.kernel_cases import load_cases
from tests.support.kernels import RECIPE, cases


def names(tree, files, recipe=RECIPE):
    tree.add("demo/a", recipe, files={f"tests/{name}": text for name, text in files.items()})
    port = load_port(tree.path, "demo/a")
    return list(load_cases(port, port.recipe.tests[0]))


def case(more):
    return cases("a").replace("{name: a,", f"{{name: a, {more},")


def test_every_file_is_read_once(plain_tree):
    files = {"a.yaml": cases("a"), "b.yml": cases("b")}
    assert names(plain_tree, files) == ["a", "b"]
    overlapping = RECIPE.replace("runner: kernels", "runner: kernels, cases: [a.yaml, '*.yaml']")
    assert names(plain_tree, files, overlapping) == ["a"]


def test_a_label_that_looks_like_a_number_can_be_excluded(plain_tree):
    text = case("matrix: {pack: {1: {IN: 1}, 4: {IN: 4}}}, exclude: [{pack: 4}]")
    assert names(plain_tree, {"a.yaml": text}) == ["a/pack=1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (case("matrix: {n: [1, 2]}, let: {n: 3}"), '"n" is set by the axis "n" and by `let`'),
        (case("matrix: {n: [1, 2], form: {wide: {n: 3}}}"), '"n" is set by the axis "form" and by the axis "n"'),
        (case("matrix: {n: [1, 2]}, exclude: [{n: [1, 2]}]"), 'no test of "a" is left'),
        (case("matrix: {n: [1, 2]}, exclude: [{}]"), 'no test of "a" is left'),
        (case("matrix: {n: [1, 2]}, exclude: [{n: 3}]"), "no point of the matrix fits this"),
        (cases("a").replace("shape: 40", "shape: 40, expect: "), '"expect" of the buffer "x" is blank'),
        (cases("a").replace("shape: 40", "shape: 40, trivial: ''"), '"trivial" needs a reason'),
        ("cases: []\n", "the file has no case"),
    ],
)
def test_a_file_that_would_test_less_than_it_seems_to_is_refused(plain_tree, text, message):
    with pytest.raises(InputError, match=rf"a\.yaml:\d+:\d+: {message}"):
        names(plain_tree, {"a.yaml": text, "b.yaml": cases("b")})
