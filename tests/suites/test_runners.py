import csv
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from harness.guest.runner.junit import read_junit
from tests.support.tree import write

BATCH = """
for name; do
  echo "harness: start $name"
  case $name in
    crash) kill -SEGV $$ ;;
    hang) sleep 600 ;;
    fail*) echo "wrong <&> sum"; echo saved > "$HARNESS_ARTIFACTS/sum.txt"; echo "harness: Fail $name" ;;
    skip) echo "no such thing here"; echo "harness: Skip $name" ;;
    spoils) trap 'kill -ABRT $$' EXIT; echo "harness: Pass $name" ;;
    lingers) echo "harness: Pass $name"; kill -ABRT $$ ;;
    whole) echo "harness: Pass $name"; echo "harness: Fail part" ;;
    *) echo "harness: Pass $name" ;;
  esac
done
"""


def add(tree, names, more="", **files):
    suite = f'tests: [{{name: s, list: \'cat "$TESTSDIR/names"\', script: \'exec sh "$TESTSDIR/batch" "$@"\', batch: 50, timeout: 2{more}}}]'
    return tree.add("demo/a", suite, files={"tests/batch": BATCH, "tests/names": "\n".join(names.split()), **files})


def test_a_crash_or_a_hang_costs_one_test(tree):
    add(tree, "first crash add(a,b) hang fail skip last")
    result = tree.build("demo/a", "-j1", code=1)
    assert result.statuses() == {
        **dict.fromkeys(("first", "add(a,b)", "last"), "Pass"),
        "crash": "Crash",
        "hang": "Timeout",
        "fail": "Fail",
        "skip": "Skip",
    }
    assert result.test("crash")["message"] == "killed by SIGSEGV"
    assert result.test("skip")["message"] == "no such thing here"
    assert (result.folder / result.test("fail")["artifacts"][0]).read_text() == "saved\n"
    junit = ElementTree.parse(result.folder / "junit.xml").getroot()
    assert [junit.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["7", "1", "2", "1"]
    assert "wrong <&> sum" in junit.find(".//testcase[@name='fail']/failure").text
    assert next(csv.reader((result.folder / "results.csv").open()))[:2] == ["demo/a/none/s/add(a,b)", "Pass"]


def test_a_deterministic_failure_is_no_flake_of_another_test(tree):
    add(tree, "first lingers second spoils whole last")
    statuses = tree.build("demo/a", "-j1", code=1).statuses()
    assert {name: status for name, status in statuses.items() if status != "Pass"} == {
        "lingers": "Crash",
        "spoils": "Crash",
        "part": "Fail",
    }


def unlisted(tree, names, **files):
    parse = "{start: 'harness: start (?P<name>.+)', result: 'harness: (?P<status>[A-Z]\\w+) (?P<name>.+)'}"
    suite = f"tests: [{{name: s, script: 'exec sh \"$TESTSDIR/batch\" {names}', parse: {parse}}}]"
    tree.add("demo/a", suite, files={"tests/batch": BATCH, **files})
    return tree.build("demo/a", code=1).statuses()


def test_an_expected_crash_does_not_hide_that_the_rest_never_ran(tree):
    statuses = unlisted(tree, "first crash fail", **{"baselines/all-fails.txt": "crash,Crash\n"})
    assert statuses == {"first": "Pass", "crash": "ExpectedFail", "s": "Missing"}


def test_baselines(tree):
    folder = add(tree, "good fail(1,2) crash skip hang", **{"baselines/all-skips.txt": "# it hangs\n^hang$\n"})
    tree.build("demo/a", code=1)
    tree.run("test", "demo/a", "--update-baseline")
    lines = (folder / "baselines/all-fails.txt").read_text().splitlines()
    assert lines == ["s/crash,Crash,<<killed by SIGSEGV>>", "s/fail(1,2),Fail,<<wrong <&> sum>>"]
    expected = {"good": "Pass", "fail(1,2)": "ExpectedFail", "crash": "ExpectedFail", "skip": "Skip", "hang": "Skip"}
    assert tree.build("demo/a").statuses() == expected

    write(
        folder,
        {
            "baselines/all-fails.txt": "good,Fail\nfail(1,2),Fail,another message\ncrash,Crash,SIGSEGV\n",
            "baselines/all-expected-skips.txt": "",
        },
    )
    changed = {"good": "UnexpectedImprovement", "fail(1,2)": "Fail", "skip": "Fail"}
    assert tree.build("demo/a", code=1).statuses() == expected | changed


def test_tiers_keywords_and_a_suite_that_finds_nothing(tree):
    folder = add(tree, "quick quicker slow", ", full: [slow]")
    assert list(tree.build("demo/a").statuses()) == ["quick", "quicker"]
    assert list(tree.build("demo/a", "--full").statuses()) == ["quick", "quicker", "slow"]
    assert list(tree.build("demo/a", "-k", "quick").statuses()) == ["quick"]
    assert "no test matches" in tree.build("demo/a", "-k", "absent", code=1).port()["failure"]["message"]
    write(folder, {"tests/names": ""})
    assert "found no test" in tree.build("demo/a", code=1).port()["failure"]["message"]


def test_shards_merge_and_a_missing_one_fails(tree):
    names = " ".join(f"t{number}" for number in range(10)) + " fail"
    add(tree, names)
    shards = [tree.run("test", "demo/a", f"--shard={index}/3", "--json", code=None) for index in (1, 2, 3)]
    assert sorted(len(shard.statuses()) for shard in shards) == [3, 4, 4]
    merged = tree.run("merge", *(shard.folder for shard in shards), "--json", code=1)
    assert merged.statuses() == tree.build("demo/a", code=1).statuses()
    assert (merged.folder / merged.test("fail")["artifacts"][0]).exists()
    assert "Fail: s/fail" in merged.log()
    assert "shard 2/3 is missing" in tree.run("merge", shards[0].folder, shards[2].folder, code=1).stderr


def test_setup_runs_in_the_working_folder_or_makes_it(tree):
    suites = """tests:
      - {name: made, workdir: new, setup: mkdir new; touch new/x, script: test -e x}
      - {name: there, workdir: old, setup: touch x, script: test -e x}
    """
    tree.add("demo/a", suites, files={"src/old/file": ""})
    assert tree.build("demo/a").statuses() == {"made": "Pass", "there": "Pass"}


def test_junit_from_a_command(tree):
    xml = '<testsuite><testcase name="a"/><testcase name="b"><failure message="no"/></testcase></testsuite>'
    tree.add("demo/a", "tests: [{name: s, script: 'cp \"$TESTSDIR/x\" r.xml', junit: r.xml}]", files={"tests/x": xml})
    assert tree.build("demo/a", code=1).statuses() == {"a": "Pass", "b": "Fail"}


def test_no_failure_in_junit_is_lost(tmp_path):
    xml = """<testsuites xmlns="urn:example">
      <testsuite name="one"><testcase name="a"/><testcase name="b" status="failed"/><error message="set-up"/></testsuite>
      <testsuite name="two"><testcase name="a"><skipped/></testcase></testsuite>
    </testsuites>"""
    write(tmp_path, {"r.xml": xml})
    found = [(result.name, result.status) for result in read_junit(tmp_path / "r.xml", set())]
    assert found == [("one.a", "Pass"), ("b", "Fail"), ("two.a", "Skip"), ("one", "Fail")]


def junit(tmp_path, xml):
    write(tmp_path, {"r.xml": xml})
    return {result.name: result for result in read_junit(tmp_path / "r.xml", set())}


def test_a_case_that_googletest_marks_by_its_result_alone_is_skipped(tmp_path):
    cases = "".join(
        f'<testcase name="{word}" status="run" result="{word}"/>' for word in ("completed", "skipped", "suppressed")
    )
    found = junit(tmp_path, f'<testsuite tests="3" failures="0">{cases}</testsuite>')
    assert [result.status for result in found.values()] == ["Pass", "Skip", "Skip"]


@pytest.mark.parametrize(
    ("xml", "said"),
    [
        ('<testsuite tests="5" failures="2">{}</testsuite>', "declares 5 tests and 2 failures, but holds 1 and 0"),
        ('<testsuite tests="2">{}</testsuite>', "declares 2 tests"),
        ('<testsuites errors="1"><testsuite tests="1">{}</testsuite></testsuites>', "1 failures"),
        ('<testsuite hostname="tbd" tests="9" failures="1">{}</testsuite>', "1 failures"),
        ('<testsuite name="pytest" tests="5">{}</testsuite>', "declares 5 tests"),
        ('<testsuites tests="12"><testsuite hostname="tbd" tests="9">{}</testsuite></testsuites>', "12 tests"),
        (
            '<testsuite hostname="tbd" failures="2">{}<testcase name="b"><failure/></testcase></testsuite>',
            "2 failures",
        ),
    ],
)
def test_a_report_that_holds_less_than_it_declares_fails(tmp_path, xml, said):
    found = junit(tmp_path, xml.format('<testcase name="a"/>'))
    assert (found["a"].status, found["r.xml"].status) == ("Pass", "Fail")
    assert said in found["r.xml"].reason


def test_a_report_may_count_assertions_as_catch2_does(tmp_path):
    xml = '<testsuites><testsuite hostname="tbd" tests="9" failures="0"><testcase name="a"/></testsuite></testsuites>'
    assert list(junit(tmp_path, xml)) == ["a"]


def test_a_report_of_pytest_may_count_subtests_whatever_its_name(tmp_path):
    tests = "def test_a(subtests):\n  for n in range(3):\n    with subtests.test(n=n): pass\n"
    write(tmp_path, {"test_it.py": tests, "pytest.ini": "[pytest]\njunit_suite_name = mine\nverbosity_subtests = 1\n"})
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=r.xml"], cwd=tmp_path, check=True, capture_output=True)
    assert int(ElementTree.parse(tmp_path / "r.xml").find("testsuite").get("tests")) > 1
    assert [result.status for result in read_junit(tmp_path / "r.xml", set())] == ["Pass"]


def test_each_failure_of_a_case_is_in_its_message(tmp_path):
    notes = '<failure message="first">sum</failure><failure message="second"/><error>in teardown</error>'
    found = junit(tmp_path, f'<testsuite><testcase name="a">{notes}</testcase></testsuite>')
    assert (found["a"].reason, found["a"].output) == ("first", "sum\nsecond\nin teardown")


def test_a_test_that_ctest_could_not_start_is_no_skip(tmp_path):
    words = ("SKIP_RETURN_CODE=77", "Unable to find executable", "Fixture dependency failed", "Required Files Missing")
    cases = "".join(f'<testcase name="{w}" status="notrun"><skipped message="{w}"/></testcase>' for w in words)
    found = junit(tmp_path, f'<testsuite tests="4" failures="0" skipped="4">{cases}</testsuite>')
    assert [result.status for result in found.values()] == ["Skip", "Fail", "Fail", "Fail"]


def test_pytest_provably_imports_the_installed_copy(tree):
    tests = "import os, pytest, mine\ndef test_a(): assert mine.X\ndef test_b(): pytest.skip('why')\ndef test_c(): os.abort()\ndef test_d(): assert not mine.X\n"
    recipe = """
    stage: {script: 'install -D -m 644 mine.py "$DESTDIR$PREFIX/lib/mine/mine.py"'}
    tests:
      - {name: py, runner: pytest, args: tests, imports: mine, env: {PYTHONPATH: $PREFIX/lib/mine}}
    """
    tree.add("demo/a", recipe, files={"src/mine.py": "X = 1", "src/tests/test_it.py": tests})
    assert list(tree.build("demo/a", code=1).statuses().values()) == ["Pass", "Skip", "Crash", "Fail"]
    tree.edit("recipes/demo/a/recipe.yaml", "PYTHONPATH: $PREFIX/lib/mine", "PYTHONPATH: $WRKSRC")
    assert "not from the package in /usr/local" in tree.build("demo/a", code=1).port()["failure"]["message"]
