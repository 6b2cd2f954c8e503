"""--affected and the order of tests, with no container and so with no driver."""

import pytest

from harness import InputError
from harness.guest.protocol.tests import Batch
from harness.maintain.publishing.admission import why_untested
from harness.report.terminal.live import Plain
from harness.runs.run import Run
from harness.suites.affected.guide import Guide
from tests.support.inprocess import InProcessWorkspace
from tests.support.tree import write

PORT = "recipes/demo/a"


@pytest.fixture
def outside(plain_tree, tmp_path):
    """The port's test NAME fails while the file NAME lies in this folder, which is no input."""
    (folder := tmp_path / "outside").mkdir()
    plain_tree.add(
        "demo/a",
        f"""
        depends: {{run: [tool]}}
        options: {{FAST: {{}}}}
        stage: {{script: 'install -D -m 644 main.c "$DESTDIR$PREFIX/share/a/main.c"'}}
        tests:
          - name: s
            env: {{OUTSIDE: "{str(folder).replace("/", "//")}"}}
            list: printf '%s\\n' a b c
            script: echo "$1" >> "$OUTSIDE/order"; echo wrong; test ! -e "$OUTSIDE/$1"
        """,
        files={"src/main.c": "1", "tests/data": "1", "files/extra": "1"},
    )
    return folder


def names(run):
    return [test.name for test in run.ports[0].tests]


def test_with_no_change_nothing_runs_and_that_stands_for_no_full_run(workspace, outside, plain_tree):
    full = workspace.build("demo/a", affected=True)
    assert names(full) == ["a", "b", "c"]
    assert full.ports[0].suites[0].all_because == "there is no earlier full run with these flags"
    jobs = len(workspace.engine.jobs)
    run = workspace.test("demo/a", affected=True)
    (suite,) = run.ports[0].suites
    assert (run.outcome, names(run), suite.unaffected, suite.affected_since) == ("pass", [], 3, full.id)
    assert len(workspace.engine.jobs) == jobs
    assert "no test is affected, so 3 tests did not run" in workspace.summary(run)
    assert "--affected left out 3" in (page := workspace.report(run)).read_text()
    assert f"nothing changed since run {full.id}" in page.read_text()
    assert "=> Left out: 3 not affected" in (workspace.folder(run) / run.ports[0].log).read_text()
    assert "test --affected" in plain_tree.run("runs").stdout
    assert why_untested(Run(workspace.folder(run), run), run.ports[0]) == "--affected left some of its tests out"
    for old, new in ((full, run), (run, full)):
        found = [each.summary for each in workspace.compare(old.id, new.id).findings if each.kind == "test"]
        assert found == [
            f"--affected left 3 tests out of the {'new' if new is run else 'old'} run, so it has no coverage"
        ]
    assert workspace.compare(full.id[:7], "latest").runs == (full.id, run.id)
    again = workspace.build("demo/a")
    assert (names(again), again.ports[0].suites[0].from_run) == (["a", "b", "c"], full.id)
    assert (again.ports[0].suites[0].all_because, workspace.previous(again).id) == (None, full.id)
    assert workspace.test("demo/a", affected=True, keywords=["b"]).outcome == "pass"
    assert workspace.test("demo/a", affected=True, keywords=["typo"]).outcome == "fail"


def test_a_failed_test_runs_until_it_passes_and_displaces_the_cached_pass(workspace, outside):
    workspace.build("demo/a")
    (outside / "c").touch()
    assert workspace.test("demo/a", keywords=["c"]).outcome == "fail"
    red = workspace.build("demo/a", affected=True)
    assert (red.outcome, names(red)) == ("fail", ["c"])
    assert workspace.build("demo/a").outcome == "fail"
    (outside / "c").unlink()
    # It was red in the last full run, and what mended it may be taken back.
    for _ in range(2):
        run = workspace.build("demo/a", affected=True)
        assert (run.outcome, names(run)) == ("pass", ["c"])
    whole = workspace.build("demo/a")
    assert (names(whole), whole.ports[0].suites[0].from_run) == (["a", "b", "c"], None)
    assert names(workspace.build("demo/a", affected=True)) == []
    (history,) = [each for each in workspace.history("demo/a", everything=True).tests if each.name == "c"]
    assert history.results.count("F") == 2 and history.runs == 4


def test_every_other_change_runs_all_and_is_named(workspace, outside, plain_tree):
    workspace.build("demo/a")

    def why(files=(), **flags):
        write(plain_tree.path, dict(files))
        run = workspace.build("demo/a", affected=True, **flags)
        assert names(run) == ["a", "b", "c"]
        return run.ports[0].suites[0].all_because

    assert why({f"{PORT}/src/main.c": "2"}) == "main.c changed, which is no shader"
    patch = "--- main.c.orig\n+++ main.c\n@@ -1 +1 @@\n-2\n\\ No newline at end of file\n+3\n"
    assert why({"patches/demo/a/patch-main.c": patch}) == "main.c changed, which is no shader"
    assert why({f"{PORT}/src/new.comp": ""}) == "new.comp is new"
    assert why({f"{PORT}/src/new.comp": "2"}) == "new.comp changed, which no known shader is made of"
    assert why({f"{PORT}/files/extra": "2"}) == "files/extra changed"
    assert why({f"{PORT}/tests/data": "2"}) == "tests/data changed, which any of its tests may read"
    assert why({f"{PORT}/baselines/all-flakes.txt": "a"}) == "folder baselines added"
    plain_tree.edit(f"{PORT}/recipe.yaml", "echo wrong", "echo bad")
    assert why() == "suite s changed"
    workspace.versions["tool"] = "2"
    assert why().startswith("tool 1 -> 2")
    assert why(force=True) == "--force asks for all"
    assert why(cache=False) == "--no-cache keeps earlier runs out"
    assert why(full=True) == "there is no earlier full run with these flags"
    assert "option FAST OFF -> ON" in why(options={"FAST": True})


def test_a_fault_that_is_no_tests_runs_the_whole_suite_again(workspace, outside, plain_tree):
    plain_tree.edit(f"{PORT}/recipe.yaml", "list: printf", 'list: test ! -e "$OUTSIDE/list"; printf')
    workspace.build("demo/a")
    (outside / "list").touch()
    assert workspace.test("demo/a").outcome == "fail"
    run = workspace.test("demo/a", affected=True)
    assert (run.outcome, run.ports[0].suites[0].all_because) == ("fail", "the suite as a whole failed last time")


@pytest.mark.parametrize(
    "flags", [{"shard": (1, 2)}, {"update_baseline": True}, {"scheduler": "x"}, {"until": "build"}]
)
def test_what_needs_all_tests_or_none_is_refused(workspace, outside, flags):
    with pytest.raises(InputError, match="--affected"):
        workspace.build("demo/a", affected=True, **flags)


def test_what_failed_goes_first_and_the_record_keeps_its_order(workspace, outside):
    (outside / "c").touch()
    workspace.test("demo/a", jobs=1)
    assert (outside / "order").read_text().split()[:3] == ["a", "b", "c"]
    (outside / "order").unlink()
    assert names(workspace.test("demo/a", jobs=1)) == ["a", "b", "c"]
    assert (outside / "order").read_text().split()[:3] == ["c", "a", "b"]


def test_a_failure_that_an_earlier_batch_causes_is_not_lost_by_going_first(workspace, plain_tree):
    plain_tree.add("demo/a", "tests: [{name: s, list: 'echo a; echo b', script: 'test ! -e mark; touch mark'}]")
    for _ in range(2):
        (red,) = workspace.test("demo/a", jobs=1).ports[0].unexpected
        assert (red.name, red.message.endswith("fails after a")) == ("b", True)


def test_batches_go_by_their_likeliest_test_and_then_by_their_length():
    batches = [Batch((name, name.upper())) for name in "abcde"] + [Batch(("f", "F"), linked=True)]
    guide = Guide(known=set("aAbBcdDeEfF"), failed={"E", "f"}, reached={"d"}, seconds={"a": 1, "b": 5}, narrows=True)
    assert ["".join(batch.names) for batch in guide.in_order(batches, 2)] == ["eE", "dD", "cC", "bB", "aA", "fF"]
    assert [batch.names for batch in guide.narrowed(batches)] == [("C",), ("d",), ("E",), ("f", "F")]


@pytest.mark.parametrize(
    ("baselines", "failure"),
    [
        ({}, "Fail for the test b"),
        ({"all-fails.txt": "b,Fail"}, None),
        ({"all-fails.txt": "b,Fail,other words"}, "Fail for the test b"),
        ({"all-fails.txt": "b,Fail\nc,Fail"}, "UnexpectedImprovement for the test c"),
        ({"all-flakes.txt": "b"}, "Fail for the test b"),
    ],
)
def test_only_a_failure_that_makes_the_run_red_is_announced(plain_tree, outside, capsys, baselines, failure):
    (outside / "b").touch()
    write(plain_tree.path / PORT / "baselines", baselines)
    run = InProcessWorkspace(plain_tree.path, plain_tree.cache.parent, observer=Plain()).test("demo/a", jobs=1)
    told = [line.partition("first failure: ")[2] for line in capsys.readouterr().err.splitlines()]
    assert [line.partition(" of ")[0] for line in told if line] == [failure] * bool(failure)
    assert run.outcome == ("fail" if failure else "pass")


def test_redundant_tests_are_counted_and_keep_their_baselines(workspace, outside, plain_tree):
    files = {"redundant.txt": "format 1\ns/c\n", "all-fails.txt": "s/c,Fail\n"}
    write(folder := plain_tree.path / PORT / "baselines", files)
    run = workspace.test("demo/a", update_baseline=True)
    assert (names(run), run.ports[0].suites[0].redundant) == (["a", "b"], 1)
    assert {path.name: path.read_text() for path in folder.iterdir()} == files
    assert "1 redundant, for --full" in workspace.summary(run)
    assert "1 redundant test left to --full" in workspace.report(run).read_text()
    shards = [workspace.folder(workspace.test("demo/a", shard=(index, 2))) for index in (1, 2)]
    merged = workspace.merge(shards)
    assert (merged.outcome, sorted(names(merged)), merged.ports[0].suites[0].redundant) == ("pass", ["a", "b"], 1)


def test_a_redundant_test_that_is_named_runs_although_a_kept_one_fits_the_keyword(workspace, plain_tree):
    suite = "tests: [{name: s, list: 'echo a; echo ab', script: 'test $1 = ab'}]"
    plain_tree.add("demo/b", suite, files={"baselines/redundant.txt": "format 1\ns/a\n"})
    assert names(workspace.build("demo/b")) == ["ab"]
    run = workspace.test("demo/b", affected=True, keywords=["a"])
    assert (run.outcome, names(run)) == ("fail", ["a"])
