"""Draws, weaker proofs, pictures and backtraces as plain records, in every output and in `diff`."""

import csv
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from harness.logs.diff import diff_logs
from harness.logs.explain import explain
from harness.report import github
from harness.report.results_csv import write_results
from harness.runs.catalog import write_run
from harness.runs.compare.runs import diff_runs
from harness.runs.disagreement import advice, disagreements
from harness.runs.run import Run
from harness.store.picture_record import Picture
from harness.store.records import RunRecord
from harness.suites.lines import outcome_lines
from tests.logs.frames import FRAMES
from tests.support.results import baseline, port_record, result, suite_record
from tests.support.tree import write

RECIPE = "name: a\nversion: 1.0\ntests:\n  - {name: kernels, vulkan: required, list: a, script: b}\n"
SAME = Picture(name="frame-1", verdict="same", golden="baselines/pictures/all/a.png")
WRONG = Picture(
    name="frame-9",
    verdict="different",
    golden="baselines/pictures/all/b.png",
    message="12 of 64 pixels differ",
    expected="pictures/1.png",
    got="pictures/2.png",
    difference="pictures/3.png",
)
DREW = result("cube", "Pass", draws=20, traces=2, shaders=("a.frag", "a.vert"), pictures=(SAME,))
MISDREW = replace(DREW, driver="swiftshader", status="Fail", message=WRONG.sentence, pictures=(SAME, WRONG))


def crashed(address=0x7F3A12C4D0E0, top="draw at a.c:1"):
    frames = [f"#{number} step{number} at a.c:3" for number in range(1, 30)]
    lines = [f"boom died of SIGSEGV at the address {address:#x}:", f"#0 {top}", *frames, 'Thread "pipe", running:']
    backtrace = "\n".join([*lines, f"#0 ?? in libvulkan_lvp.so+{address % 0xFFFFF:#x}"])
    return result("boom", "Crash", "killed by SIGSEGV", backtrace=backtrace, last_shaders=("loop.frag",))


def with_suites(*tests, **facts):
    port = port_record(*tests, red=not all(test.green for test in tests))
    return replace(port, suites=tuple(replace(suite, **facts) for suite in port.suites))


def log_of(path, *tests):
    frame = FRAMES["dsynth"] if not all(test.green for test in tests) else str
    path.write_text(frame("\n".join(outcome_lines(suite_record(), None, tests)) + "\n"))
    return path


def test_every_output_of_a_merged_run_has_the_new_facts(plain_tree, tmp_path):
    write(plain_tree.path, {"recipes/demo/a/recipe.yaml": RECIPE})
    facts = {"reach": "queue", "device_type": "discrete", "display": "x11"}
    shards = (with_suites(DREW, crashed(), **facts), with_suites(MISDREW, **facts))
    for index, port in enumerate(shards, 1):
        write(folder := plain_tree.path / f"shards/{index}", {"tree/recipes/demo/a/recipe.yaml": RECIPE})
        write_run(folder, RunRecord(outcome="fail", ports=(port,), shard=(index, 2)))
    write(folder, {f"pictures/{number}.png": f"picture {number}" for number in (1, 2, 3)})
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    said = plain_tree.run("merge", "shards", code=1, env=env).stdout
    markdown, merged = (tmp_path / "summary").read_text(), Run.read(plain_tree.path / "logs/latest")
    assert (merged.folder / WRONG.got).read_text() == "picture 2"
    annotations = "".join(github.annotations(merged, plain_tree.path))
    for text in (said, markdown, annotations):
        assert "12 of 64 pixels differ" in text
        assert "last submitted: loop.frag" in text
        assert " step3 " in text
        assert " step20 " not in text
    for text in (said, markdown):
        assert "proof: only that a queue was used; device type: presented as discrete; display: X11" in text
        assert "1 different, 2 same" in text
    assert "shaders: a.frag, a.vert" in markdown
    assert (plain_tree.path / said.split("frame-9, difference: ")[1].split("\n")[0]).read_text() == "picture 3"
    assert "kernels/cube: Pass on lavapipe; another picture on swiftshader" in said

    drew, boom, misdrew = ElementTree.parse(merged.folder / "junit.xml").iter("testcase")
    properties = {each.get("name"): each.get("value") for each in drew.iter("property")}
    counts = {"status": "Pass", "dispatches": "0", "draws": "20", "traces": "2", "picture frame-1": "same"}
    assert properties == counts | facts
    assert " step29 " in boom.find("error").text
    assert misdrew.find("failure").get("message") == WRONG.sentence
    assert "frame-9, got: pictures/2.png" in misdrew.find("failure").text


def test_a_golden_is_advised_only_where_pictures_differ():
    assert "golden" in advice(with_suites(DREW, MISDREW))
    plain = with_suites(DREW, replace(MISDREW, pictures=(SAME,)))
    assert disagreements(plain) == ["kernels/cube: Fail on swiftshader; Pass on lavapipe"]
    assert "golden" not in advice(plain)


@pytest.mark.parametrize("now", ["Pass", "Warn", "Skip"])
def test_the_csv_spells_an_improvement_as_deqp_runner_does(tmp_path, now):
    test = baseline(tmp_path, all_fails="a,Fail\n").verdict((result("a", now),))
    assert test.status == "UnexpectedImprovement"
    write_results(RunRecord(outcome="fail", ports=(port_record(test),)), tmp_path / "results.csv")
    rows = list(csv.reader((tmp_path / "results.csv").read_text().splitlines()))
    assert rows == [["demo/a/lavapipe/kernels/a", f"UnexpectedImprovement({now})", "0.000"]]


def changes(tmp_path, old, new):
    write(tmp_path, {old.log: "the same log\n"})
    runs = (Run(tmp_path, RunRecord(outcome="pass", ports=(port,))) for port in (old, new))
    return [(found.severity, found.summary, *found.details) for found in diff_runs(*runs).findings]


@pytest.mark.parametrize(
    ("test", "suite", "expected"),
    [
        ({"draws": 3}, {}, []),
        (
            {"draws": 0},
            {},
            [("regression", "1 test on lavapipe submitted draws before, and now none", "kernels/cube: 20 before")],
        ),
        (
            {},
            {"reach": "device"},
            [("regression", "1 suite with a weaker proof", "kernels: a shader ran -> a device was made")],
        ),
        (
            {"dispatches": None, "draws": None, "traces": None},
            {"proof": "process"},
            [("regression", "1 suite with a weaker proof", "kernels: for each test -> for each process")],
        ),
        ({}, {"display": "wayland"}, [("change", "1 suite with another display", "kernels: none -> Wayland")]),
        ({"pictures": ()}, {}, [("regression", "1 picture on lavapipe no longer compared", "kernels/cube frame-1")]),
        (
            {"pictures": (replace(SAME, limit=0.05),)},
            {},
            [
                (
                    "regression",
                    "1 picture on lavapipe compared less strictly",
                    "kernels/cube frame-1: exact -> flip 0.05",
                )
            ],
        ),
    ],
)
def test_diff_notices_a_passing_test_that_shows_less(tmp_path, test, suite, expected):
    old, new = with_suites(DREW), with_suites(replace(DREW, **test), **suite)
    assert changes(tmp_path, old, new) == expected
    assert "regression" not in [found[0] for found in changes(tmp_path, new, old)]


def test_logs_differ_in_lost_draws_and_not_in_addresses(tmp_path):
    old = log_of(tmp_path / "old", DREW, crashed())
    assert diff_logs(old, log_of(tmp_path / "moved", replace(DREW, draws=7), crashed(0x55AA00FFE000))) == []
    (found,) = diff_logs(old, log_of(tmp_path / "idle", replace(DREW, draws=0), crashed()))
    assert (found.severity, found.summary) == ("regression", "1 test on lavapipe submitted draws before, and now none")


def test_explain_blames_a_wrong_picture_and_the_driver_only_for_its_own_crash(tmp_path):
    cause = explain(log_of(tmp_path / "log", DREW, MISDREW)).cause
    assert (cause.kind, cause.text.strip()) == ("wrong-picture", WRONG.sentence)
    assert explain(log_of(tmp_path / "log", crashed())).cause.kind == "test-failure"
    assert explain(log_of(tmp_path / "log", crashed(top="?? in libvulkan_lvp.so+0x1c"))).cause.kind == "driver-crash"
