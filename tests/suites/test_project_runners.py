"""Under ctest and pytest, the verdict is the one that they give by themselves."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.tree import TOOLS, write

LISTS = """cmake_minimum_required(VERSION 3.20)
project(a NONE)
enable_testing()
install(FILES CMakeLists.txt DESTINATION share/a)
add_test(NAME known COMMAND sh -c "echo '    Start 1: inner'; false")
add_test(NAME pattern COMMAND echo nothing)
set_tests_properties(pattern PROPERTIES PASS_REGULAR_EXPRESSION "all ... Passed")
add_test(NAME release COMMAND false CONFIGURATIONS Release)
add_test(NAME "odd (a|b) [1]+" COMMAND true)
add_test(NAME crashes COMMAND sh -c "kill -SEGV $$")
add_test(NAME absent COMMAND /no/such/program)
add_test(NAME skips COMMAND sh -c "echo no such device; exit 77")
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME disabled COMMAND false)
set_tests_properties(disabled PROPERTIES DISABLED ON)
add_test(NAME hangs COMMAND sleep 600)
set_tests_properties(hangs PROPERTIES TIMEOUT 0.1)
add_test(NAME leaks COMMAND touch leak)
add_test(NAME cleanup COMMAND sh -c "! rm leak")
set_tests_properties(leaks PROPERTIES FIXTURES_REQUIRED tidy)
set_tests_properties(cleanup PROPERTIES FIXTURES_CLEANUP tidy)
add_test(NAME writes COMMAND touch written)
add_test(NAME checks COMMAND sh -c "! rm written")
set_tests_properties(checks PROPERTIES DEPENDS writes)
"""
TEARDOWN = """import pytest
leaked = []
@pytest.fixture(scope="session", autouse=True)
def tidy():
    yield
    assert not leaked
def test_leaks(): leaked.append(1)
def test_last(): pass
"""


def test_ctest(tree):
    suites = "uses: cmake\ntests: [{name: c, runner: ctest, args: [--repeat, 'until-fail:2', --output-on-failure]}]"
    tree.add("demo/a", TOOLS, suites, files={"src/CMakeLists.txt": LISTS, "baselines/all-fails.txt": "known,Fail\n"})
    result = tree.build("demo/a", "-j1", code=1)
    assert result.statuses() == {
        **dict.fromkeys(("odd (a|b) [1]+", "leaks", "writes"), "Pass"),
        **dict.fromkeys(("pattern", "release", "absent", "cleanup", "checks"), "Fail"),
        **dict.fromkeys(("skips", "disabled"), "Skip"),
        "known": "ExpectedFail",
        "crashes": "Crash",
        "hangs": "Timeout",
    }
    assert result.test("skips")["message"] == "no such device"
    assert "fails after leaks" in result.test("cleanup")["message"]
    assert tree.build("demo/a", "-k", "leaks", code=1).statuses() == {"leaks": "Pass", "cleanup": "Fail"}
    shards = [
        set(tree.build("demo/a", f"--shard={n}/2", "-k", "writes", "-k", "checks", code=None).statuses())
        for n in (1, 2)
    ]
    assert {"writes", "checks"} in shards


def test_pytest(tree):
    suites = """tests:
      - {name: teardown, runner: pytest, args: test_teardown.py}
      - {name: no-body, runner: pytest, args: [test_body.py, --setup-only]}
      - {name: exits, runner: pytest, args: test_exits.py}
    """
    files = {
        "src/test_teardown.py": TEARDOWN,
        "src/test_body.py": "def test_a(): assert 0",
        "src/test_exits.py": "import os; os._exit(0)",
    }
    tree.add("demo/a", suites, files=files)
    result = tree.build("demo/a", "-j2", code=1)
    assert list(result.statuses().values()) == ["Pass", "Fail", "Missing"]
    assert "fails after test_teardown.py::test_leaks" in result.test("test_teardown.py::test_last")["message"]
    assert (
        result.port()["suites"][2]["error"] == "pytest exited while it imported test_exits.py, and so listed no tests"
    )


@pytest.fixture
def run_pytest(tmp_path):
    """With the pytest that runs this, which is newer than Debian's and has xdist."""
    from harness.guest.protocol.tests import Batch, Plan
    from harness.guest.runner.batch import BatchRun
    from harness.guest.runner.pytest_runner import PyTest

    def run(tests, names, *args):
        write(tmp_path, {"test_it.py": tests})
        env = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "PREFIX": "/usr/local"}
        plan = Plan(
            action="run",
            suite="s",
            runner="pytest",
            cwd=str(tmp_path),
            env=env,
            timeout=600,
            artifacts=str(tmp_path),
            args=args,
        )
        results = BatchRun(PyTest(plan), Batch(tuple(f"test_it.py::{name}" for name in names))).results()
        return [(result.name.partition("::")[2], result.status) for result in results]

    return run


def test_xdist_runs_only_what_was_asked(run_pytest):
    tests = "def test_a(): pass\ndef test_b(): assert 0\n"
    assert run_pytest(tests, ["test_a"], "-n2") == [("test_a", "Pass")]


def test_a_subtest_counts_only_if_it_fails(run_pytest):
    tests = """import pytest
def test_skips(subtests):
    with subtests.test(): pytest.skip("why")
def test_fails(subtests):
    with subtests.test(): assert 0
"""
    assert run_pytest(tests, ["test_skips", "test_fails"]) == [("test_skips", "Pass"), ("test_fails", "Fail")]


def test_a_teardown_that_fails_after_a_failed_test_is_a_result_of_its_own(run_pytest):
    tests = """import pytest
@pytest.fixture(scope="session")
def leak():
    yield
    assert 0
def test_known(leak): assert 0
"""
    assert run_pytest(tests, ["test_known"]) == [("test_known", "Fail"), ("test_known (teardown)", "Fail")]


def test_an_expected_failure_that_was_not_run_is_a_skip(run_pytest):
    tests = "".join(f"@pytest.mark.xfail(run={run})\ndef test_{run}(): assert 0\n" for run in (True, False))
    found = run_pytest(f"import pytest\n{tests}", ["test_True", "test_False"])
    assert found == [("test_True", "ExpectedFail"), ("test_False", "Skip")]
