"""Proof for each test of the user's own pytest and ctest."""

import sys

import pytest

from harness.suites.hosted.of_pytest import arguments_start
from tests.support.tree import write

TESTS = """
import ctypes, os, pytest
from unittest import mock

def run(module, how="submit"):
    ctypes.CDLL("./libdispatch.so").main(3, (ctypes.c_char_p * 3)(b"", module.encode(), how.encode()))

@pytest.fixture(scope="session")
def shared():
    run("good.spv")

@pytest.fixture
def own():
    run("good.spv")

@pytest.fixture
def racing_afterwards():
    yield
    run("race.spv")

def test_gpu(monkeypatch): run("sized.spv"); monkeypatch.chdir("/")
def test_fallback(): run("good.spv", "cpu")
def test_race(): run("race.spv")
def test_misuse(): run("good.spv", "invalid")
def test_wrong(): run("good.spv"); assert 1 == 2
def test_own_fixture(own): pass
def test_shared_fixture(shared): pass
def test_teardown(own, racing_afterwards): pass
def test_skip(): pytest.skip("no")

@pytest.mark.harness_proof_from("shared")
def test_borrowed(shared): pass

@pytest.fixture
def opened():
    with mock.patch("builtins.open", mock.mock_open()) as opened:
        yield opened

@pytest.mark.harness_cpu
def test_cpu(opened): opened.assert_not_called()

@pytest.mark.xfail
def test_xfail(): assert False

def test_subgroups():
    run("sized.spv")
    assert "32" not in os.environ.get("HARNESS_VARIATION", "")
"""
EXPECTED = {
    **dict.fromkeys(("test_gpu", "test_own_fixture", "test_borrowed", "test_cpu", "test_subgroups"), "Pass"),
    **dict.fromkeys(("test_fallback", "test_shared_fixture"), "NoDispatch"),
    **dict.fromkeys(("test_race", "test_misuse", "test_wrong", "test_teardown"), "Fail"),
    "test_skip": "Skip",
    "test_xfail": "ExpectedFail",
}
PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "ports_harness_pytest", "--strict-markers")
XDIST = ("-p", "xdist.plugin", "-n", "2")


@pytest.mark.parametrize("workers", [(), XDIST], ids=["alone", "xdist"])
def test_the_plugin_fails_tests_as_pytest_does(project, workers):
    write(project.path, {"test_app.py": TESTS})
    result = project.other(*PYTEST, *workers, "--harness-check", "races", "test_app.py", code=1)
    assert project.statuses() == EXPECTED
    red = {
        line.split()[1].partition("::")[2]
        for line in result.stdout.splitlines()
        if line.startswith(("FAILED", "ERROR"))
    }
    assert red == {name for name, status in EXPECTED.items() if status in ("Fail", "NoDispatch")}
    assert "shaders/last.comp:3: races" in result.stdout and "NoDispatch on lavapipe" in result.stdout


def test_the_plugin_does_nothing_unasked_and_needs_evidence_when_asked(project):
    inert = "import sys\ndef test_inert(): assert 'harness' not in sys.modules\n"
    write(
        project.path, {"test_app.py": TESTS, "test_inert.py": inert, "early/test_early.py": TESTS + "run('race.spv')"}
    )
    project.other(*PYTEST, "test_inert.py")
    project.other(*PYTEST, "--harness", "--collect-only", "test_inert.py")  # as an editor does, with it in addopts
    assert not (project.path / ".harness").exists()
    assert "no test passed" in project.other(*PYTEST, "--harness", "test_app.py::test_skip", code=1).stdout
    project.other(*PYTEST, "--harness-check=races", "early", "-k", "test_gpu", code=1)
    assert project.statuses() == {"test_gpu": "Pass", "(outside the tests)": "Fail"}
    write(project.path, {"test_app.py": TESTS + "def test_leaves(): pytest.exit('done', returncode=0)"})
    project.other(*PYTEST, "--harness", "test_app.py", "-k", "test_gpu or leaves", code=1)
    assert project.statuses() == {"test_gpu": "Pass", "test_leaves": "Missing"}


def test_the_plugin_lets_an_extensions_exit_handler_use_vulkan(project):
    write(project.path, {"test_app.py": TESTS + "def test_singleton(): run('good.spv', 'late')"})
    project.other(*PYTEST, "--harness", "test_app.py::test_singleton")
    assert project.statuses() == {"test_singleton": "Pass"}


@pytest.mark.long
@pytest.mark.parametrize("workers", [(), XDIST], ids=["alone", "xdist"])
def test_second_runs_repeat_one_test_of_pytest(project, workers):
    write(project.path, {"test_app.py": TESTS})
    chosen, expected = ("-k", "subgroups or gpu"), {"test_gpu": "Pass", "test_subgroups": "Fail"}
    project.other(*PYTEST, *workers, *chosen, "--harness-check=subgroups", code=1)
    assert project.statuses() == expected
    project.run("run", "--driver", "lavapipe", "--check", "subgroups", "--", *PYTEST, *workers, *chosen, code=1)
    assert project.statuses() == expected


@pytest.mark.parametrize("workers", [(), pytest.param(XDIST, marks=pytest.mark.long)], ids=["alone", "xdist"])
def test_run_gives_a_result_for_each_test_of_pytest(project, workers):
    write(project.path, {"test_app.py": TESTS + "def test_crash(): run('missing.spv')" * bool(workers)})
    flags = ("--driver", "swiftshader", "--check", "races")
    project.run("run", *flags, "--", *PYTEST, "--harness", *workers, code=1)
    assert project.statuses() == EXPECTED | ({"test_crash": "Crash"} if workers else {})


LISTS = """
cmake_minimum_required(VERSION 3.20)
project(app NONE)
enable_testing()
function(case name script)
  add_test(NAME ${name} COMMAND ${LAUNCHER} /bin/sh -c "${script}" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES COST 1 ${ARGN})
endfunction()
case(gpu "./dispatch good.spv submit")
case(fallback "./dispatch good.spv cpu")
case(race "./dispatch race.spv submit")
case(cpu "true" LABELS harness_cpu)
case(skip "exit 42" SKIP_RETURN_CODE 42)
case(skip-by-words "echo SKIPPED" SKIP_REGULAR_EXPRESSION "SKIP+ED")
case(skip-with-race "./dispatch race.spv submit && exit 42" SKIP_RETURN_CODE 42)
case(meant-to-fail "./dispatch good.spv submit && false" WILL_FAIL ON)
case(meant-to-fail-on-cpu "false" WILL_FAIL ON)
case(words-on-cpu "echo fine && exit 3" PASS_REGULAR_EXPRESSION fine)
case(wrong "./dispatch good.spv submit && exit 3")
"""
IN_CTEST = {
    **dict.fromkeys(("gpu", "cpu", "meant-to-fail"), "Pass"),
    **dict.fromkeys(("fallback", "meant-to-fail-on-cpu", "words-on-cpu"), "NoDispatch"),
    **dict.fromkeys(("race", "skip-with-race", "wrong"), "Fail"),
    **dict.fromkeys(("skip", "skip-by-words"), "Skip"),
}


def test_no_property_of_a_test_turns_the_launchers_verdict_green(project):
    write(project.path, {"CMakeLists.txt": LISTS})
    project.other("cmake", "-B", "build", f"-DLAUNCHER={sys.executable};-m;harness;launch;--")
    result = project.other("ctest", "--test-dir", "build", "-j3", env={"HARNESS_LAUNCH": "--check races"}, code=8)
    assert project.statuses() == IN_CTEST
    failed = {line.split()[2] for line in result.stdout.partition("tests FAILED:")[2].strip().splitlines()}
    assert failed == {name for name, status in IN_CTEST.items() if status in ("Fail", "NoDispatch")}
    assert len(list((project.path / ".harness/logs").glob("2*"))) == 1
    project.other("ctest", "--test-dir", "build", "-R", "meant-to-fail$", env={"HARNESS_LAUNCH": "--chek"}, code=8)

    # Under `harness run`, ctest needs no launcher, and one that is there steps aside.
    flags = ("--driver", "lavapipe", "--check", "races")
    result = project.run(
        "run", *flags, "--", "ctest", "--test-dir", "build", "-j3", "--output-junit", "own.xml", code=1
    )
    assert project.statuses() == IN_CTEST and project.latest().record.drivers == ("lavapipe",)
    assert "Start  1: gpu" in result.stdout and (project.path / "build/own.xml").is_file()


def namesakes(project, *scripts, launcher=""):
    """Tests of one name, each in a folder of its own, and one that is a plain script."""
    files = {
        f"build/{at}/CTestTestfile.cmake": f'add_test(basic {launcher} sh -c "cd ../..; {script}")'
        for at, script in enumerate(scripts)
    }
    top = "".join(f"subdirs({at})\n" for at in range(len(scripts))) + "add_test(script true)\n" * bool(launcher)
    write(project.path, {**files, "build/CTestTestfile.cmake": top})


GPU, FALLBACK = "./dispatch good.spv submit", "./dispatch good.spv cpu"


@pytest.mark.parametrize(
    ("scripts", "status"),
    [((FALLBACK, GPU), "NoDispatch"), ((GPU, FALLBACK), "NoDispatch"), (("exit 1", GPU), "Fail"), ((GPU, GPU), "Pass")],
)
def test_each_test_of_one_name_needs_its_own_proof_however_quiet_ctest_is(project, scripts, status):
    namesakes(project, *scripts)
    words = ("run", "--driver=lavapipe", "--no-validation", "--", "nice", "ctest", "--test-dir", "build", "-Q")
    assert "Start" not in project.run(*words, code=int(status != "Pass")).stdout
    assert project.statuses() == {"basic": status}


def test_the_launchers_record_loses_no_failure_and_names_the_tests_that_it_lacks(project):
    launcher = f'"{sys.executable}" -m harness launch --no-validation --'
    namesakes(project, FALLBACK, GPU, launcher=launcher)
    with (project.path / "build/CTestTestfile.cmake").open("a") as file:
        file.write(f"add_test(unbuilt {launcher} ./none)")
    project.other("ctest", "--test-dir", "build", code=8)
    assert project.statuses() == {"basic": "NoDispatch", "basic (2)": "Pass", "unbuilt": "Fail"}
    assert project.latest().record.notes[-1].endswith("are not in this record: script")


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("pytest -x", "-x"),
        ("coverage run -m pytest -x", "-x"),
        ("uv run --frozen --with pytest pytest -x", "-x"),
        ("env A=1 timeout 60 xvfb-run -a pytest -x", "-x"),
        ("timeout 60 uv run pytest -x", "-x"),
        ("timeout 60 sh script.sh pytest", None),
        ("uv add pytest", None),
        ("make pytest", None),
    ],
)
def test_pytest_is_found_behind_what_only_starts_it(command, arguments):
    at = arguments_start(command.split())
    assert (at and " ".join(command.split()[at:])) == arguments
