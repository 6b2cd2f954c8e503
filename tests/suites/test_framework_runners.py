"""Meson, GoogleTest, Catch2 and doctest, each with cases that pass, fail, lie, crash and hang."""

from pathlib import Path

import pytest

from harness.errors import InputError
from harness.recipe.tree import load_port
from tests.support.tree import TOOLS

HERE = Path(__file__).with_name("frameworks")
SOURCES = {f"src/{path.name}": path.read_text() for path in HERE.iterdir()}
GTEST = {
    "Pass": {"Plain.Passes", "Plain.Dies", "Typed/std::pair<a-b, *>.Passes", "Small/Sized.IsOne/0"},
    "Skip": {"Plain.Skips", "Plain.DISABLED_Off"},
}
# The other cases are in the baseline, with their statuses and messages.
UNLISTED = {
    "meson": {
        "Pass": {"odd [a]*, b", "demo:left/twin", "gtest", "not built by default"},
        "Skip": {"skips"},
        "ExpectedFail": {"should fail"},
    },
    "gtest": GTEST,
    "batch": GTEST,
    "catch2": {"Pass": {'-odd, [a] "b" \\ ~c *'}, "Skip": {"skips"}, "ExpectedFail": {"should fail"}},
    "doctest": {"Pass": {"odd, a?*", "left/twin"}, "Skip": {"off"}, "ExpectedFail": {"should fail"}},
    "tool": {"Pass": {"tool"}},
}
PLACES = {
    ("meson", "crashes"): "store_nowhere at faults.c:14",
    ("meson", "hangs"): "spinning_worker at faults.c:",
    ("ctest", "crashes"): "store_nowhere at faults.c:14",
    ("ctest", "hangs"): "spinning_worker at faults.c:",
    ("gtest", "Plain.Crashes"): "Plain_Crashes_Test::TestBody() at gtest.cpp:6",
    ("batch", "Plain.Crashes"): "Plain_Crashes_Test::TestBody() at gtest.cpp:6",
    ("gtest", "Plain.Hangs"): "Plain_Hangs_Test::TestBody() at gtest.cpp:7",
    ("catch2", "crashes"): "at catch2.cpp:12",
    ("catch2", "hangs"): "at catch2.cpp:13",
    ("doctest", "crashes"): "at doctest.cpp:12",
    ("doctest", "hangs"): "at doctest.cpp:13",
}


def test_each_case_has_its_own_result_and_a_crash_or_a_hang_has_a_backtrace(tree):
    baseline = SOURCES["src/all-fails.txt"]
    tree.add("demo/frameworks", SOURCES["src/recipe.yaml"], files={**SOURCES, "baselines/all-fails.txt": baseline})
    port = tree.build("demo/frameworks", "-j2", code=1).port()
    errors = {suite["name"]: suite["error"] for suite in port["suites"] if suite["error"]}
    assert list(errors) == ["wrong"]
    assert "did not list its tests as one of GoogleTest does" in errors["wrong"]
    unlisted, listed = {}, set()
    for test in port["tests"]:
        if test["excused_by"] and test["status"] == "ExpectedFail":
            listed.add(test["excused_by"])
        else:
            unlisted.setdefault(test["suite"], {}).setdefault(test["status"], set()).add(test["name"])
    assert unlisted == UNLISTED
    assert len(listed) == len(baseline.splitlines())
    backtraces = {(test["suite"], test["name"]): test["backtrace"] for test in port["tests"] if test["backtrace"]}
    assert backtraces.keys() == PLACES.keys()
    for test, place in PLACES.items():
        assert place in backtraces[test]
        assert backtraces[test].startswith(("faults ", "with-"))  # and not the shell, Meson or ctest


@pytest.mark.long
def test_each_case_needs_a_dispatch_of_its_own(tree):
    def cases(header, macro):
        body = '{} {{ if (system("$BUILDDIR/dispatch $SPIRVDIR/*.spv {}")) abort(); }}\n'
        return f"#include <cstdlib>\n{header}\n" + "".join(body.format(macro % how, how) for how in ("submit", "cpu"))

    files = {
        "src/dispatch.c": HERE.with_name("dispatch.c").read_text(),
        "src/a.comp": "#version 450\nvoid main() {}\n",
        "src/g.cpp": cases("#include <gtest/gtest.h>", "TEST(A, %s)"),
        "src/c.cpp": cases("#include <catch2/catch_test_macros.hpp>", 'TEST_CASE("%s")'),
        "src/d.cpp": cases("#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest.h>", 'TEST_CASE("%s")'),
        "src/meson.build": """project('a', 'c', 'cpp')
            executable('dispatch', 'dispatch.c', dependencies: dependency('vulkan'), install: true)
            g = executable('g', 'g.cpp', dependencies: dependency('gtest_main'))
            executable('c', 'c.cpp', dependencies: dependency('catch2-with-main'))
            executable('d', 'd.cpp', cpp_args: '-I/usr/include/doctest')
            foreach how : ['submit', 'cpu']
              test(how, g, args: '--gtest_filter=A.' + how)
            endforeach
        """,
    }
    recipe = """
    uses: meson
    depends: {build: [g++, pkgconf, libvulkan-dev, libgtest-dev, libcatch2-dev, doctest-dev]}
    configure: {args: --buildtype=plain}
    spirv: {shaders: [{sources: a.comp}]}
    drivers: lavapipe
    tests:
      - {name: meson, runner: meson, vulkan: required}
      - {name: gtest, runner: gtest, vulkan: required, script: ./g}
      - {name: batch, runner: gtest, vulkan: required, script: ./g, batch: 2}
      - {name: catch2, runner: catch2, vulkan: required, script: ./c}
      - {name: doctest, runner: doctest, vulkan: required, script: ./d}
    """
    tree.add("demo/a", recipe, files=files)
    tests = tree.build("demo/a", code=1).port()["tests"]
    found = [(test["name"].removeprefix("A."), test["status"], test["dispatches"]) for test in tests]
    assert sorted(found) == [("cpu", "NoDispatch", 0)] * 5 + [("submit", "Pass", 2)] * 5


def test_ctest_runs_only_its_batch_when_the_names_are_too_long_for_a_pattern(tree):
    """With a ctest that, like those before 3.29, passes over --tests-from-file."""
    names = [f"{letter}{'x' * 4100}" for letter in "abcde"]
    files = {
        "src/CTestTestfile.cmake": "".join(f'add_test({name} mkdir "ran-{name[0]}")\n' for name in names),
        "src/old/ctest": '#!/bin/sh\ncase "$*" in *--tests-from-file*) exit 1; esac\nexec /usr/bin/ctest "$@"\n',
    }
    suite = "name: c, runner: ctest, batch: 2, args: [-E, ^b], workdir: ., setup: chmod +x old/*"
    stage = 'stage: {script: install -D old/ctest "$DESTDIR$PREFIX/share/a"}'
    tree.add("demo/a", TOOLS, stage, f"tests: [{{{suite}, env: {{PATH: '$WRKSRC/old:$PATH'}}}}]", files=files)
    assert tree.build("demo/a").statuses() == {name: "Pass" for name in names if name[0] != "b"}


def test_a_framework_needs_its_program(plain_tree):
    plain_tree.add("demo/a", "tests: [{name: s, runner: gtest}]")
    with pytest.raises(InputError, match="names no program"):
        load_port(plain_tree.path, "demo/a")
