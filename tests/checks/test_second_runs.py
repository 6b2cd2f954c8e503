"""Second runs under each way of running tests, by a check that says which tests fail when it sets a variable."""

import sys

from tests.support.tree import TOOLS, TOP

HARNESS = """
import sys
from harness.cli.main import main
from harness.guest.protocol.checks import Found, Seen
from harness.suites.checks.protocol import Check
from harness.suites.checks.table import CHECKS

def examine(trial, results):
    sys.stderr.write(f"examined {' '.join(sorted(results))}\\n")
    again = trial.run([name for name in results if results[name].status == "Pass"], {"VARIED": "1"})
    changed = {name: each.status for name, each in again.items() if each.status != "Pass"}
    return {name: Seen(found=(Found(check="precision", message=status),)) for name, status in changed.items()}

CHECKS["precision"] = Check(layer="checker", examine=examine)
sys.exit(main())
"""
CASE = """set -e
[ "$HARNESS_CHECKS" = "$([ -n "$VARIED" ] || echo races,precision)" ]
"$WRKSRC/dispatch" "$SPIRVDIR/a.spv" submit
case $1 in
    *broken) exit 1 ;;
    *varies) [ -z "$VARIED" ] ;;
    *crashes) [ -z "$VARIED" ] || kill -SEGV $PPID ;;
    *makes) touch made ;;
    *needs) rm made ;;
esac
"""
LISTS = """cmake_minimum_required(VERSION 3.20)
project(a NONE)
enable_testing()
install(FILES CMakeLists.txt DESTINATION share/a)
foreach(name c-makes c-needs c-varies)
  add_test(NAME ${name} COMMAND sh ${CMAKE_SOURCE_DIR}/case ${name})
endforeach()
set_tests_properties(c-needs PROPERTIES DEPENDS c-makes)
"""
RECIPE = """
uses: cmake
spirv: {shaders: [{sources: a.comp}]}
build: {post: cc -o dispatch dispatch.c -lvulkan}
tests:
  - {name: linked, runner: ctest, vulkan: required}
  - name: batch
    vulkan: required
    list: printf '%s\\n' b-broken b-crashes b-steady b-varies
    batch: 4
    script: |
      for n; do echo "harness: start $n"; sh case $n && echo "harness: Pass $n" || echo "harness: Fail $n"; done
  - name: unlisted
    vulkan: required
    proof: process
    parse: {result: '^(?P<name>\\S+) (?P<status>Pass|Fail)'}
    script: for n in u-steady u-varies; do sh case $n && echo $n Pass || echo $n Fail; done
"""


def test_a_check_runs_tests_again_once_and_its_finding_is_no_flake(tree):
    files = {"src/case": CASE, "src/CMakeLists.txt": LISTS, "src/a.comp": "#version 450\nvoid main() {}\n"}
    files["src/dispatch.c"] = (TOP / "tests/suites/dispatch.c").read_text()
    tree.add("demo/a", TOOLS, RECIPE, files=files)
    tree.program = [sys.executable, "-c", HARNESS]
    result = tree.build("demo/a", "--driver=swiftshader", "--check=precision", "--check=races", code=1)
    assert sorted(line for line in result.stderr.split("\n") if line.startswith("examined")) == [
        "examined b-broken b-crashes b-steady b-varies",
        "examined c-makes c-needs c-varies",
        "examined u-steady u-varies",
    ]
    red = {test["name"]: test for test in result.port()["tests"] if test["status"] != "Pass"}
    assert {
        name: (test["status"], test["tries"], [f["message"] for f in test["findings"]]) for name, test in red.items()
    } == {
        **{name: ("Fail", [], ["Fail"]) for name in ("c-varies", "b-varies", "u-varies")},
        "b-crashes": ("Fail", [], ["Crash"]),
        "b-broken": ("Fail", ["Fail", "Fail"], []),
    }
