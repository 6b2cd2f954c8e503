import pytest

from harness.errors import InputError
from harness.store.records import TestRecord
from harness.suites.baselines.read import load_baseline
from harness.suites.baselines.update import update_baseline
from tests.support.tree import write


def baseline(folder, **files):
    write(folder, {f"baselines/{name.replace('_', '-')}.txt": text for name, text in files.items()})
    return load_baseline(folder, "lavapipe")


def result(name, status="Fail", message=""):
    return TestRecord(suite="kernels", name=name, driver="lavapipe", status=status, message=message)


def test_a_pattern_fits_the_suites_name_only_with_a_slash(tmp_path):
    rules = baseline(tmp_path, all_skips="kernel\n^kernels/slow$\n")
    assert [name for name in ("kernel_5x5", "slow", "add") if rules.skipped("kernels", name)] == ["kernel_5x5", "slow"]


@pytest.mark.parametrize("line", ["add|", "|add", "a*", "(add|)"])
def test_a_pattern_that_fits_every_test_by_accident_is_refused(tmp_path, line):
    with pytest.raises(InputError, match=r"all-flakes\.txt:3: this fits the empty text"):
        baseline(tmp_path, all_flakes=f".*\n^(?!add)\n{line}\n")


@pytest.mark.parametrize(
    "name", ["all-expected-skip.txt", "all-expected_skips.txt", "Lavapipe-fails.txt", "all-fails.txt.txt", "fails.txt"]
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


def test_a_flakes_file_does_not_excuse_a_skip(tmp_path):
    rules = baseline(tmp_path, all_flakes="a", all_expected_skips="")
    assert [rules.judge((result("a", status),)).status for status in ("Crash", "Skip")] == ["KnownFlake", "Fail"]


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    rules = baseline(tmp_path, all_fails='"a(1,2)","Fail",""\r\nb,Fail,\r\n"c,Crash",Fail,"x, y"\r\n'.encode("utf-16"))
    assert {rules.judge((result(name, message="x, y"),)).status for name in ("a(1,2)", "b", "c,Crash")} == {
        "ExpectedFail"
    }


@pytest.mark.parametrize("name", ["mode=a,Timeout", "f(1,Pass,2)", 'say "x",Fail', "# [x]+"])
def test_an_update_writes_any_name_so_that_it_is_read_back(tmp_path, name):
    for status, expected in (("Fail", "ExpectedFail"), ("Skip", "Skip"), ("Pass", "Pass")):
        update_baseline(tmp_path, "lavapipe", [(result(name, status),)])
        assert baseline(tmp_path).judge((result(name, status),)).status == expected


def test_an_update_goes_on_demanding_a_message(tmp_path):
    baseline(tmp_path, lavapipe_fails="# why\na,Fail,old words\n")
    update_baseline(tmp_path, "lavapipe", [(result("a", message="exit status 1\nnew words"),)])
    assert (tmp_path / "baselines/lavapipe-fails.txt").read_text() == "# why\nkernels/a,Fail,new words\n"
