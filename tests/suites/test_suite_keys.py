import pytest

from harness.errors import InputError
from harness.recipe.tree import load_port, origins
from harness.suites.runners.suite_keys import check_suite_keys
from tests.support.tree import TOP


@pytest.mark.parametrize(
    ("suite", "key"),
    [
        ("runner: ctest", "script: make check"),
        ("runner: pytest", "junit: r.xml"),
        ("runner: ctest", "imports: mine"),
        ("runner: kernels", "list: echo a"),
        ("runner: kernels", "vulkan: none"),
        ("runner: shaders", "cpu: a"),
        ("script: a", "args: -v"),
        ("script: a", "cases: a.yaml"),
        ("script: a", "batch: 2"),
        ("script: a", "cpu: a"),
        ("script: a", "proof: process"),
        ("script: a", "no_validation: why"),
        ("script: a", "checks: races"),
        ("runner: shaders", "checks: all"),
        ("runner: shaders", "pictures: {files: '*.png'}"),
        ("runner: shaders", "vulkan: device"),
        ("runner: kernels", "display: x11"),
        ("runner: kernels", "device_type: discrete"),
        ("script: a", "device_type: discrete"),
        ("runner: meson", "batch: 2"),
        ("runner: meson", "script: meson test"),
        ("runner: gtest\n    script: a", "failure_codes: 2"),
        ("runner: catch2\n    script: a", "batch: 2"),
        ("vulkan: queue\n    script: a", "helpers: {a.comp: b}"),
        ("vulkan: device\n    script: a", "proof: process"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused_at_its_line_though_the_recipe_loads(plain_tree, suite, key):
    plain_tree.add("demo/a", f"tests:\n  - name: s\n    {suite}\n    {key}")
    port = load_port(plain_tree.path, "demo/a")
    line = 5 + len(suite.splitlines())
    with pytest.raises(InputError, match=rf'recipe.yaml:{line}:\d+: "{key.partition(":")[0]}" does nothing'):
        check_suite_keys(port)


def test_the_shipped_recipes_have_no_such_key():
    assert [check_suite_keys(load_port(TOP, origin)) for origin in origins(TOP)]


def test_turning_validation_off_needs_a_reason(plain_tree):
    plain_tree.add("demo/a", "tests: [{name: s, runner: shaders, no_validation: ' '}]")
    with pytest.raises(InputError, match="needs a reason"):
        load_port(plain_tree.path, "demo/a")
