"""A case that never ran is no pass, and a plain script gets its tool and keeps its signals."""

from pathlib import Path

import yaml

FRAMEWORKS = yaml.safe_load((Path(__file__).with_name("frameworks") / "recipe.yaml").read_text())
FILES = {
    "src/g.cpp": """#include <gtest/gtest.h>
        TEST(A, Fails) { FAIL(); }
        struct World : testing::Environment {
            void SetUp() override { GTEST_SKIP() << "no such device"; }
        };
        static auto *world = testing::AddGlobalTestEnvironment(new World);
    """,
    "src/d.cpp": """#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
        #include <doctest/doctest.h>
        TEST_CASE("passes") { CHECK(true); }
        TEST_CASE("fails") { CHECK(false); }
    """,
    "src/c.cpp": """#include <catch2/catch_test_macros.hpp>
        static int runs;
        TEST_CASE("one") { CHECK(++runs == 1); }
        TEST_CASE("two") { CHECK(++runs == 1); }
    """,
    "src/meson.build": """project('a', 'cpp')
        executable('g', 'g.cpp', dependencies: dependency('gtest_main'), install: true)
        executable('d', 'd.cpp')
        executable('c', 'c.cpp', dependencies: dependency('catch2-with-main'))
    """,
}


def test_a_result_is_of_a_case_that_ran_and_of_no_other(tree):
    recipe = f"""
    uses: meson
    depends: {FRAMEWORKS["depends"]}
    configure: {{args: --buildtype=plain}}
    tests:
      - {{name: skipped, runner: gtest, script: ./g}}
      - {{name: listed, runner: gtest, script: ./g, args: --gtest_list_tests}}
      - {{name: shifted, runner: doctest, script: ./d, args: --dt-first=2}}
      - {{name: whole, runner: doctest, script: ./d}}
      - {{name: named, runner: catch2, script: ./c, args: ["one,two"]}}
    """
    tree.add("demo/a", recipe, files=FILES)
    tests = tree.build("demo/a", code=1).port()["tests"]
    assert {(test["suite"], test["name"]): test["status"] for test in tests} == {
        ("skipped", "A.Fails"): "Skip",
        ("listed", "A.Fails"): "Missing",
        ("shifted", "fails"): "Missing",
        ("whole", "passes"): "Pass",
        ("whole", "fails"): "Fail",
        ("named", "one"): "Pass",
        ("named", "two"): "Pass",
    }


def test_a_plain_script_has_the_tool_that_it_names_and_may_signal_its_group(tree):
    recipe = """
    uses: make
    depends: {build: [gcc, libc6-dev]}
    tests:
      - {name: tool, script: make check}
      - {name: group, vulkan: none, script: 'test -n "$HARNESS_SNAPSHOT"; trap "" TERM; kill 0; sleep 0.2'}
      - {name: watched, script: 'trap "" TERM; kill 0; sleep 0.2'}
    """
    makefile = "all check:\n\ttrue\ninstall:\n\tinstall -D Makefile $(DESTDIR)$(PREFIX)/share/a\n"
    tree.add("demo/a", recipe, files={"src/Makefile": makefile})
    assert tree.build("demo/a").statuses() == {"tool": "Pass", "group": "Pass", "watched": "Pass"}
