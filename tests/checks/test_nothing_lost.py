"""What a check sees outside the plain case, a test that runs once, still reaches the verdict."""

from harness.guest.protocol.checks import Found, Noted
from harness.guest.protocol.tests import Result, Started
from harness.guest.protocol.wire import line_of
from harness.guest.protocol.witness import Misuse
from harness.guest.runner.dialects import Dialect
from harness.guest.runner.tracker import Tracker
from tests.support.tree import TOOLS, TOP

RACE = Found(check="races", message="a race")
OVER = Misuse(
    "VUID-VkPipelineLayoutCreateInfo-descriptorType-03018",
    "vkCreatePipelineLayout(): max per-stage storage buffer bindings count (12) exceeds device "
    "maxPerStageDescriptorStorageBuffers limit (4).",
)
EVENTS = {"race": RACE, "over": OVER, "other": Misuse("VUID-1", "wrong"), "note": Noted(check="subgroups", note="[]")}
STEPS = """
tell() { cat "$WRKSRC/$1" > "$HARNESS_CHANNEL"; }
work() { "$WRKSRC/dispatch" "$SPIRVDIR/a.spv" submit; }
pass() { echo "start $1"; work; echo "$1 Pass"; }
"""
LISTS = """cmake_minimum_required(VERSION 3.20)
project(a NONE)
enable_testing()
install(FILES CMakeLists.txt DESTINATION share/a)
add_test(NAME fixture COMMAND sh -c ". $WRKSRC/steps && work && tell race")
add_test(NAME dependent COMMAND sh -c ". $WRKSRC/steps && work")
set_tests_properties(fixture PROPERTIES FIXTURES_SETUP f)
set_tests_properties(dependent PROPERTIES FIXTURES_REQUIRED f)
"""
RECIPE = """
uses: cmake
spirv: {shaders: [{sources: a.comp}]}
build: {post: cc -o dispatch dispatch.c -lvulkan}
tests:
  - {name: ctest, runner: ctest, vulkan: required, checks: [races], full: [fixture]}
  - name: over
    vulkan: required
    checks: [limits]
    parse: &marks {start: '^start (?P<name>.+)', result: '^(?P<name>\\S+) (?P<status>Pass|Fail)'}
    script: . ./steps; tell over; pass over-1; pass over-2
  - name: other
    vulkan: required
    checks: [limits]
    no_validation: it is known to be wrong
    parse: *marks
    script: . ./steps; tell other; pass other-1; pass other-2
  - name: set-up
    vulkan: required
    checks: [subgroups]
    parse: *marks
    script: |
      . ./steps; tell note; pass set-up-1
      case $HARNESS_VARIATION in *128*) echo start set-up-2; echo set-up-2 Fail ;; *) pass set-up-2 ;; esac
  - name: flake
    vulkan: required
    checks: [subgroups]
    script: . ./steps; tell note; work; [ -e "$HARNESS_INSTRUMENTED/$RUN" ] || { touch "$HARNESS_INSTRUMENTED/$RUN"; false; }
    env: {RUN: tried}
"""


def test_two_tests_of_one_name_keep_the_first_ones_finding():
    tracker = Tracker(Dialect(in_files=True))
    for event in (Started("a"), RACE, Started("b"), Started("a"), Started("b")):
        tracker.hear(event)
    tracker.add_from_files([Result(name=name, status="Pass") for name in "abab"])
    assert [each.seen.found for each in tracker.results] == [(RACE,), (), (RACE,), ()]


def test_fixtures_set_up_and_flakes_hide_nothing_from_the_checks(tree):
    files = {f"src/{name}": line_of(event) for name, event in EVENTS.items()}
    files |= {"src/steps": STEPS, "src/CMakeLists.txt": LISTS, "src/a.comp": "#version 450\nvoid main() {}\n"}
    files |= {"src/dispatch.c": (TOP / "tests/suites/dispatch.c").read_text(), "baselines/all-flakes.txt": "^flake$\n"}
    tree.add("demo/a", TOOLS, RECIPE, files=files)
    tests = tree.build("demo/a", "--driver=swiftshader", code=1).port()["tests"]
    assert {t["name"]: (t["status"], *(e["check"] for e in t["findings"] + t["unchecked"])) for t in tests} == {
        **dict.fromkeys(("dependent", "over-1", "other-1", "other-2", "set-up-1"), ("Pass",)),
        "fixture": ("Fail", "races"),
        "over-2": ("Fail", "limits"),
        "set-up-2": ("Fail", "subgroups"),
        "flake": ("Fail", "subgroups"),
    }
