import pytest

from harness.errors import InputError
from harness.suites.baselines.read import load_baseline
from tests.support.results import baseline, result
from tests.support.tree import write


def test_a_pattern_fits_the_suites_name_only_with_a_slash(tmp_path):
    rules = baseline(tmp_path, all_skips="kernel\n^kernels/slow$\n")
    assert [name for name in ("kernel_5x5", "slow", "add") if rules.skipped("kernels", name)] == ["kernel_5x5", "slow"]


@pytest.mark.parametrize("line", ["add|", "|add", "a*", "(add|)"])
def test_a_pattern_that_fits_every_test_by_accident_is_refused(tmp_path, line):
    with pytest.raises(InputError, match=r"all-flakes\.txt:3: this fits the empty text"):
        baseline(tmp_path, all_flakes=f".*\n^(?!add)\n{line}\n")


@pytest.mark.parametrize(
    "name",
    [
        "all-expected-skip.txt",
        "all-expected_skips.txt",
        "Lavapipe-fails.txt",
        "all-fails.txt.txt",
        "fails.txt",
        "all@-fails.txt",
        "All@checked-fails.txt",
    ],
)
def test_a_misspelt_file_is_refused(tmp_path, name):
    harmless = ("README.md", "all-fails.txt~", "all-fails.txt.orig", ".all-fails.txt.swp", "my-gpu-fails.txt")
    write(tmp_path / "baselines", dict.fromkeys(harmless, "x"))
    assert load_baseline(tmp_path, "lavapipe").fails == {}
    write(tmp_path / "baselines", {name: ""})
    with pytest.raises(InputError, match="no baseline has such a name"):
        load_baseline(tmp_path, "lavapipe")


def test_a_drivers_own_line_stands_however_it_names_the_test(tmp_path):
    rules = baseline(tmp_path, all_fails="kernels/a,Fail\nb,Fail\n", lavapipe_fails="a,Pass\nkernels/b,Pass\n")
    assert [rules.judge((result(name),)).status for name in "ab"] == ["Fail", "Fail"]


def test_lines_that_contradict_each_other_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"txt:3: baselines/all-fails\.txt:1 expects something else of a"):
        baseline(tmp_path, all_fails="a,Fail,why\na,Fail,why\na,Fail\n")


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    rules = baseline(tmp_path, all_fails='"a(1,2)","Fail",""\r\nb,Fail,\r\n"c,Crash",Fail,"x, y"\r\n'.encode("utf-16"))
    assert {rules.judge((result(name, message="x, y"),)).status for name in ("a(1,2)", "b", "c,Crash")} == {
        "ExpectedFail"
    }


def test_a_configurations_files_apply_to_it_alone_and_override_the_general_ones(tmp_path):
    files = {
        "all-fails.txt": "a,Fail\nb,Fail\nc,Fail\nd,Fail\n",
        "lavapipe-next-fails.txt": "b,Crash\nc,Crash\nd,Crash\n",
        "all@old-clang-fails.txt": "c,Timeout\nd,Timeout\n",
        "lavapipe-next@old-clang-fails.txt": "d,Pass\n",
        "all@old-clang-skips.txt": "slow\n",
    }
    write(tmp_path / "baselines", files)

    def expected(configuration):
        rules = load_baseline(tmp_path, "lavapipe-next", configuration)
        lines = [rules.expectation(result(name)) for name in "abcd"]
        return [line and line.status for line in lines], rules.skipped("kernels", "slow")

    assert expected("") == expected("old") == (["Fail", "Crash", "Crash", "Crash"], None)
    assert expected("old-clang") == (["Fail", "Crash", "Timeout", None], "baselines/all@old-clang-skips.txt:1")


@pytest.mark.parametrize(
    ("test", "status", "line"),
    [
        (result("a", message="it is known"), "ExpectedFail", "baselines/all-fails.txt:1"),
        (result("a", message="something new"), "Fail", None),
        (result("a", "Crash", "it is known"), "Crash", None),
        (result("a", "Pass"), "UnexpectedImprovement", None),
        (result("a", "NoDispatch", "it is known"), "NoDispatch", None),
        (result("b", "Skip"), "Skip", "baselines/all-expected-skips.txt:1"),
        (result("c", "Skip"), "Fail", None),
        (result("c", "Warn"), "Warn", None),
    ],
)
def test_a_result_is_excused_only_by_the_line_that_describes_it(tmp_path, test, status, line):
    judged = baseline(tmp_path, all_fails="a,Fail,known", all_expected_skips="^b$").judge((test,))
    assert (judged.status, judged.excused_by) == (status, line)
