import os
import stat
import subprocess
import sys

import pytest
from msgspec.structs import replace

from harness.errors import HostError
from harness.store.records import BaselineEdit
from harness.suites.baselines.edits import apply_edits, check_writable
from harness.suites.baselines.read import load_baseline
from harness.suites.baselines.update import Observed, plan_update
from harness.suites.session import Selection
from tests.support.results import baseline, port_of, result
from tests.support.tree import TOP, write

SUITE = "{name: %s, vulkan: required, list: a, script: b, full: %s}"


@pytest.fixture
def port(plain_tree):
    return port_of(plain_tree, f"tests: [{SUITE % ('kernels', '[]')}]")


@pytest.fixture
def two_suites(plain_tree):
    return port_of(plain_tree, f"tests: [{SUITE % ('kernels', '[]')}, {SUITE % ('other', '[]')}]")


def updated(port, *tests, **flags):
    """Plans and applies an update. Each test is a result that every try gives, or its tries."""
    by_suite = {}
    for tries in (test if isinstance(test, tuple) else (test, test) for test in tests):
        by_suite.setdefault((tries[0].suite, tries[0].driver), {})[tries[0].name] = tries
    before = files(port.folder)
    update = plan_update(port, Selection(**flags), [Observed(*key, tries) for key, tries in by_suite.items()])
    assert files(port.folder) == before
    apply_edits(port.folder, update.edits, port.folder)
    assert update.baselines == {
        driver: load_baseline(port.folder, driver, port.configuration) for _, driver in by_suite
    }
    return update


def files(folder):
    return {path.name: path.read_bytes().decode() for path in folder.glob("baselines/*")}


def fails(port):
    return files(port.folder)["lavapipe-fails.txt"]


@pytest.mark.parametrize("name", ["mode=a,Timeout", "f(1,Pass,2)", 'say "x",Fail', "# [x]+", "ends in a space "])
def test_any_name_is_written_so_that_it_is_read_back(port, name):
    for status, expected in (("Fail", "ExpectedFail"), ("Skip", "Skip"), ("Pass", "Pass")):
        updated(port, result(name, status, 'a "quoted", [odd] text'))
        assert baseline(port.folder).judge((result(name, status, 'a "quoted", [odd] text'),)).status == expected


def test_a_new_message_takes_the_old_lines_place(port):
    baseline(port.folder, lavapipe_fails="# why\na,Fail,old words\n# another\nb,Fail\n")
    updated(port, result("a", message="exit status 1\nnew words"), result("b", message="any"))
    assert fails(port) == "# why\nkernels/a,Fail,<<exit status 1>> <<new words>>\n# another\nb,Fail\n"


NOISE = "".join(f"step {number}\n" for number in range(9))
LONG = "y: " + "1.0, " * 90


@pytest.mark.parametrize(
    ("recorded", "same", "others"),
    [
        (["exit status 1"], "exit status 1", ["exit status 127", "exit status 1\nwrong numbers"]),
        ([""], "", ["wrong numbers"]),
        (
            ["exit status 1\nchecking"],
            "exit status 1\nchecking",
            ["exit status 1\nchecking\nwrong sum", "exit status 2\nchecking"],
        ),
        (["sum is 4"], "sum is 4", ["sum is 42", "checksum is 4"]),
        (
            [f"{NOISE}error: no such layer\n{NOISE}1 test failed in 0.52s"],
            f"{NOISE}a new note\nerror: no such layer\n{NOISE}1 test failed in 12.01s",
            [f"{NOISE}error: wrong sum\n{NOISE}1 test failed in 0.52s"],
        ),
        (
            ["==17==ERROR: use after free at 0x7ffe12345678, see /tmp/tmpa1b2/log (2031-01-02 10:11:12)"],
            "==9==ERROR: use after free at 0x55aa00ff0010, see /tmp/tmpzz9/log (2031-03-04 00:00:01)",
            ["==17==ERROR: overflow at 0x7ffe12345678, see /tmp/tmpa1b2/log (2031-01-02 10:11:12)"],
        ),
        (["seed 17: 3 values differ", "seed 98: 3 values differ"], "seed 5: 4 values differ", ["seed 17: no device"]),
        (
            ["wrong\nrerun: harness test demo/a -k a"],
            "wrong\nrerun: harness test demo/a --full -k a",
            ["right\nrerun: harness test demo/a -k a"],
        ),
        (["wrong\nIt passes without the tests that ran before it: b", "wrong"], "wrong", ["right"]),
        ([f"{LONG} differ"], f"{LONG} differ", [f"{LONG} never written"]),
        (["a >> <<b\x1b[0m [x]?"], "a >> <<b\x1b[0m [x]?", ["a b x!"]),
    ],
)
def test_a_written_line_fits_the_same_failure_and_no_other(port, recorded, same, others):
    updated(port, tuple(result("a", message=message) for message in recorded))
    rules = baseline(port.folder)
    statuses = [rules.judge((result("a", message=message),)).status for message in (same, *others)]
    assert statuses == ["ExpectedFail", *["Fail"] * len(others)]
    assert len(fails(port)) < 250


def test_how_far_a_hang_got_and_which_modules_a_failure_used_do_not_count(port):
    def tests(step, module):
        return (
            result("hang", "Timeout", f"no result after 2 s\nstep {step}"),
            result("wrong", message=f"wrong sum\nIt dispatched {module}", shaders=(module,)),
        )

    updated(port, *tests("one", "a.comp"))
    assert {baseline(port.folder).judge((test,)).status for test in tests("two", "b.comp")} == {"ExpectedFail"}


@pytest.mark.parametrize("second", [result("a", "Crash", "wrong sum"), result("a", message="no device")])
def test_a_test_that_fails_in_two_ways_gets_no_line(port, second):
    tries = (result("a", message="wrong sum"), second)
    update = updated(port, tries)
    assert update.baselines["lavapipe"].judge(tries).status == "Fail"
    assert "kernels/a" in update.left[0]


def test_a_flake_is_listed_and_a_missing_dispatch_is_not(port):
    flaky, fell_back = (result("a"), result("a", "Pass")), (result("b", "NoDispatch"),)
    rules = updated(port, flaky, fell_back).baselines["lavapipe"]
    assert [rules.judge(tries).status for tries in (flaky, fell_back)] == ["KnownFlake", "NoDispatch"]


@pytest.mark.parametrize(("full", "flags"), [("[]", {"keywords": ("x",)}), ("[]", {"shard": (1, 2)}), ("[slow]", {})])
def test_a_part_of_the_tests_starts_no_list_of_expected_skips(plain_tree, full, flags):
    port = port_of(plain_tree, f"tests: [{SUITE % ('kernels', full)}]")
    updated(port, result("x", "Pass"), result("x2", "Skip"), **flags)
    assert files(port.folder) == {}


def test_all_the_tests_do(two_suites):
    tests = result("a", "Pass"), result("b", "Skip"), result("c", "Skip", suite="other")
    updated(two_suites, *tests[:2])
    assert files(two_suites.folder) == {}
    rules = updated(two_suites, *tests).baselines["lavapipe"]
    assert [rules.may_skip(test) for test in tests] == [False, True, True]


def test_one_drivers_run_forbids_no_skip_on_another(plain_tree):
    port = port_of(plain_tree, f"tests: [{{name: plain, script: a}}, {SUITE % ('kernels', '[]')}]")
    updated(port, result("plain", "Pass", suite="plain", driver=None), result("a", "Pass"), drivers=("lavapipe",))
    assert list(files(port.folder)) == ["lavapipe-expected-skips.txt"]


def test_only_the_chosen_tests_lines_change(port):
    skips = "# why\n^kernels/x$\n^kernels/y$\n"
    baseline(port.folder, lavapipe_expected_skips=skips, lavapipe_fails="x,Fail\nz,Fail\n")
    updated(port, result("x", "Pass"), result("x2", "Skip"), keywords=("x",))
    assert files(port.folder) == {
        "lavapipe-expected-skips.txt": "# why\n^kernels/y$\n^kernels/x2$\n",
        "lavapipe-fails.txt": "z,Fail\n",
    }


@pytest.mark.parametrize(
    ("other", "flags", "left"),
    [
        ([result("a", message="why", suite="other")], {}, "a,Fail,why\nkernels/a,Pass\n"),
        ([], {"keywords": ("kernels/",)}, "a,Fail,why\nkernels/a,Pass\n"),
        ([result("a", "Pass", suite="other")], {}, ""),
        ([result("b", "Pass", suite="other")], {}, ""),
    ],
)
def test_a_line_stays_while_another_suite_may_need_it(two_suites, other, flags, left):
    baseline(two_suites.folder, lavapipe_fails="a,Fail,why\n")
    updated(two_suites, result("a", "Pass"), *other, **flags)
    assert fails(two_suites) == left


def test_a_line_for_all_drivers_is_taken_back_on_one(port):
    baseline(port.folder, all_fails="a,Fail\n")
    updated(port, result("a", "Pass"))
    assert (files(port.folder)["all-fails.txt"], fails(port)) == ("a,Fail\n", "kernels/a,Pass\n")


def test_a_configuration_writes_its_own_files(port):
    baseline(port.folder, lavapipe_fails="a,Fail\n")
    updated(replace(port, configuration="checked"), result("a", "Pass"), keywords=("a",))
    assert files(port.folder) == {"lavapipe-fails.txt": "a,Fail\n", "lavapipe@checked-fails.txt": "kernels/a,Pass\n"}


EDITS = (
    BaselineEdit(file="all-fails.txt", removed=("a,Fail", "b,Fail"), added=("s/b,Crash", "s/c,Fail", "s/d,Fail")),
    BaselineEdit(file="all-flakes.txt", added=("^s/e$",)),
    BaselineEdit(file="all-skips.txt", added=("^s/f$",)),
)


def test_what_the_user_wrote_during_the_run_stays(tmp_path):
    baseline(tmp_path, all_fails="# new words  \r\na,Fail\r\nb,Fail,mine\r\ns/c,Timeout", all_flakes="^s/e$\n")
    done = apply_edits(tmp_path, EDITS[:2], tmp_path)
    assert files(tmp_path)["all-fails.txt"] == "# new words  \r\nb,Fail,mine\r\ns/c,Timeout\r\ns/d,Fail\r\n"
    assert done == (BaselineEdit(file="all-fails.txt", removed=("a,Fail",), added=("s/d,Fail",)),)


def test_links_and_modes_stay(tmp_path):
    write(tmp_path, {"known/list": "a,Fail\n"})
    (tmp_path / "known/list").chmod(0o640)
    (tmp_path / "baselines").mkdir()
    (tmp_path / "baselines/all-fails.txt").symlink_to("../known/list")
    check_writable(tmp_path)
    apply_edits(tmp_path, EDITS, tmp_path)
    assert (tmp_path / "baselines/all-fails.txt").is_symlink()
    assert (tmp_path / "known/list").read_text() == "s/b,Crash\ns/c,Fail\ns/d,Fail\n"
    assert stat.S_IMODE((tmp_path / "known/list").stat().st_mode) == 0o640
    assert os.listdir(tmp_path / "known") == ["list"]


@pytest.mark.parametrize("renames", [0, 1, 2])
@pytest.mark.parametrize(("fault", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(5, "no"), HostError)])
def test_an_update_that_is_cut_short_changes_no_file(tmp_path, monkeypatch, renames, fault, raised):
    baseline(tmp_path, all_fails="# why\na,Fail\n")
    before, rename, calls = files(tmp_path), os.replace, []

    def failing(source, target):
        calls.append(source)
        if len(calls) == renames + 1:
            raise fault
        rename(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(raised):
        apply_edits(tmp_path, EDITS, tmp_path)
    assert files(tmp_path) == before


def test_a_read_only_tree_is_refused_with_its_cause(tmp_path):
    baseline(tmp_path, all_fails="a,Fail\n")
    script = "import pathlib; from harness.suites.baselines.edits import check_writable as c; c(pathlib.Path.cwd())"
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tmp_path, tmp_path, "--chdir", tmp_path]
    done = subprocess.run(
        [*read_only, sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(TOP)}, capture_output=True
    )
    assert f"--update-baseline cannot write to {tmp_path}/baselines: Read-only file system" in done.stderr.decode()
