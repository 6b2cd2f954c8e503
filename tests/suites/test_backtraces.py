"""A crash or a hang shows where it happened, and leaves the test's status and message as they were."""

import uuid
from pathlib import Path

import pytest

from tests.support.tree import TOOLS, C

FAULTS = {"src/faults.c": Path(__file__).with_name("frameworks").joinpath("faults.c").read_text()}
BUILD = """
build:
  script: gcc -g -o faults faults.c
stage:
  script: install -D -s faults "$DESTDIR$PREFIX/bin/faults"
"""
PLAIN = """
tests:
  - {name: piped, script: faults store | cat; exit 1}
  - {name: hangs, script: faults hang; true, timeout: 2}
"""
MORE = """
  - name: stripped
    list: printf '%s\\n' store call overflow abort worker handler recovers
    script: exec faults "$1"
  - {name: temporary, script: cp faults /tmp/copy; /tmp/copy store}
  - {name: killed, script: kill -KILL $$}
  - {name: unwanted, script: faults store, env: {LD_PRELOAD: ""}}
"""
STORE = "#0 store_nowhere at faults.c:14\n#1 main at faults.c:47"


def by_name(result):
    return {f"{test['suite']}/{test['name']}": test for test in result.port()["tests"]}


def check_plain(tests):
    assert tests["piped/piped"]["status"] == "Fail"
    assert tests["piped/piped"]["backtrace"] == f"faults died of SIGSEGV at the address 0x0:\n{STORE}"
    assert (tests["hangs/hangs"]["status"], tests["hangs/hangs"]["message"]) == ("Timeout", "no result after 2 s")
    waiting, spinning = tests["hangs/hangs"]["backtrace"].split('Thread "faults", running:')
    assert waiting.startswith("faults was still running")
    assert "wait_for at faults.c:34" in waiting
    assert "#0 spinning_worker at faults.c:" in spinning


def test_crashes_and_hangs_of_a_stripped_program(tree):
    tree.add("demo/a", C, BUILD, PLAIN + MORE.lstrip("\n"), files=FAULTS)
    tests = by_name(tree.build("demo/a", code=1))
    check_plain(tests)
    assert tests["stripped/store"]["message"] == "killed by SIGSEGV"
    assert tests["stripped/abort"]["message"] == "killed by SIGABRT"
    expected = {
        "stripped/store": STORE,
        "stripped/call": "when it called the address 0x0:\n#0 call_nothing at faults.c:15",
        "stripped/overflow": "#0 recurse at faults.c:16, 64 frames",
        "stripped/abort": "main at faults.c:53",
        "stripped/worker": 'crashing_worker at faults.c:17\nThread "faults", ',
        "stripped/handler": "store_nowhere at faults.c:14",
        "temporary/temporary": STORE,
        "killed/killed": "No backtrace: the process saved no stacks",
        "unwanted/unwanted": "No backtrace: the suite sets LD_PRELOAD to nothing",
    }
    for name, text in expected.items():
        assert (tests[name]["status"], text in tests[name]["backtrace"]) == ("Crash", True), tests[name]
    assert (tests["stripped/recovers"]["status"], tests["stripped/recovers"]["backtrace"]) == ("Pass", "")


@pytest.mark.long
def test_a_sanitizer_starts_and_reports_as_without_it(tree):
    suites = """tests:
      - name: s
        depends: libasan8
        list: echo clean; echo store; echo abort
        script: ASAN_OPTIONS=detect_leaks=1 ./faults "$1"
    """
    tree.add("demo/a", C, BUILD.replace("-g", "-g -fsanitize=address"), suites, files=FAULTS)
    result = tree.build("demo/a", code=1)
    assert result.statuses() == {"clean": "Pass", "store": "Fail", "abort": "Crash"}
    assert "AddressSanitizer: SEGV" in result.test("store")["message"]
    assert "main at faults.c:53" in result.test("abort")["backtrace"]


@pytest.mark.long
def test_under_docker(tree, docker_client):
    tree.add("demo/a", C, BUILD, PLAIN, files=FAULTS)
    check_plain(by_name(tree.build("demo/a", "--engine=docker", code=1)))


@pytest.mark.long
def test_below_pytest(tree):
    cases = """import subprocess, time
def test_goes_on(): subprocess.run(["faults", "abort"])
def test_child(): subprocess.run(["faults", "store"], check=True)
def test_hangs(): time.sleep(600)
"""
    suites = "tests: [{name: p, runner: pytest, timeout: 10}]"
    fails = "test_it.py::test_child,Fail\ntest_it.py::test_hangs,Timeout\n"
    tree.add("demo/a", C, BUILD, suites, files={**FAULTS, "src/test_it.py": cases, "baselines/all-fails.txt": fails})
    goes_on, child, hangs = (test["backtrace"] for test in tree.build("demo/a").port()["tests"])
    assert goes_on == ""
    assert child == f"faults died of SIGSEGV at the address 0x0:\n{STORE}"
    assert "#0 test_hangs at /construction/demo/a/src/test_it.py:4\npython3 was still running" in hangs


@pytest.mark.long
def test_a_crash_that_does_not_repeat_is_caught_behind_the_checkers_handler(tree):
    once = """#define main dispatch
#include "dispatch.c"
#undef main
int main(int argc, char **argv) {
    dispatch(argc, argv);
    if (fopen(argv[2], "wx")) *(volatile int *)0 = 1;
}
"""
    recipe = f"""
    build: {{script: gcc -g -o once once.c -lvulkan}}
    stage: {{script: install -D once "$DESTDIR$PREFIX/bin/once"}}
    spirv: {{shaders: [{{sources: a.comp}}]}}
    drivers: lavapipe
    tests:
      - name: once
        vulkan: required
        checks: sync
        script: once $SPIRVDIR/*.spv $MESA_SHADER_CACHE_DIR/{uuid.uuid4()} indirect  # that folder outlasts a try
    """
    dispatch = Path(__file__).with_name("dispatch.c").read_text()
    files = {"src/once.c": once, "src/dispatch.c": dispatch, "src/a.comp": "#version 450\nvoid main() {}\n"}
    tree.add("demo/a", TOOLS, recipe, files=files)
    test = tree.build("demo/a", code=1).test("once")
    assert "reads what the host wrote" in test["findings"][0]["message"]  # which only that handler can see
    assert "Crash at first" in test["message"]
    assert test["last_shaders"] == ["a.comp"]
    assert "#0 main at once.c:6" in test["backtrace"]
