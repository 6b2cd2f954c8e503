"""Causes among a port's own files, with no container."""

import pytest

from harness import InputError
from tests.support.bisecting import adding, named, nights, noisy_port, unless, within_budget
from tests.support.tree import STAGE_OUT


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (unless("patch7-new"), ("patch", "patch-07")),
        pytest.param(unless("loud-ON"), ("option", "LOUD"), marks=pytest.mark.long),
        pytest.param(unless("env2-new"), ("recipe", "env.WORD2"), marks=pytest.mark.long),
        pytest.param(unless("file5-new"), ("source", "src/file5.txt"), marks=pytest.mark.long),
        ("grep -q old $TESTSDIR/data6", ("tests", "tests/data6")),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_one_cause_among_thirty(workspace, plain_tree, check, cause):
    good, bad = nights(workspace, plain_tree, check=check)
    workspace.engine.jobs.clear()
    found = workspace.bisect(good, bad)
    assert (found.outcome, named(found), found.exit_code) == ("found", [cause], 0)
    assert within_budget(found.trials, found.answers[0].changed)
    builds = sum("cat *.txt" in " ".join(job.argv) for job in workspace.engine.jobs)
    # 23 changes reach the build: five halvings, the cause alone, and the bad run without it.
    assert builds == 0 if cause[0] == "tests" else 0 < builds <= 7


def test_a_pair(workspace, plain_tree):
    found = workspace.bisect(*nights(workspace, plain_tree, check=unless("patch3-new", "env1-new")))
    assert (found.outcome, named(found)) == ("found", [("patch", "patch-03"), ("recipe", "env.WORD1")])
    assert (found.cause[0].old, found.cause[0].new) == ("env1-old", "env1-new")


def test_a_failed_phase_runs_no_test_and_leaves_the_next_builds_reason_alone(workspace, plain_tree):
    good, bad = nights(workspace, plain_tree, build="if grep -q patch4-new out; then echo 'error: no'; exit 1; fi")
    found = workspace.bisect(good, bad)
    (answer,) = found.answers
    assert (answer.symptom.kind, answer.symptom.subject, named(found)) == ("phase", "build", [("patch", "patch-04")])
    assert answer.changed == 23  # without the tests' files
    assert workspace.record("latest") == bad
    plain_tree.edit("recipes/demo/a/src/file0.txt", "new", "newer")
    assert "patch" not in workspace.plan()[0].reason


@pytest.mark.long
def test_other_bytes_have_all_changes_that_reach_them_as_their_cause(workspace, plain_tree):
    build = "grep -E 'patch2|file6' out > kept; grep patch2 out > second; mv kept out"
    stage = "  post: install -m 644 second $DESTDIR$PREFIX/share/a/second\n"
    runs = []
    for night in ("old", "new"):
        noisy_port(plain_tree, night, build=build)
        plain_tree.edit("recipes/demo/a/recipe.yaml", "stage: {script: 'install -D -m 644 out \"$DESTDIR$PREFIX/share/a/out\"'}\n", "stage:\n  script: install -D -m 644 out $DESTDIR$PREFIX/share/a/out\n" + stage)  # fmt: skip
        runs.append(workspace.build())
    assert named(workspace.bisect(*runs)) == [("patch", "patch-02"), ("source", "src/file6.txt")]
    assert named(workspace.bisect(*runs, file="share/a/second")) == [("patch", "patch-02")]


@pytest.mark.long
def test_bytes_that_differ_in_every_build_have_no_cause(workspace, plain_tree):
    found = workspace.bisect(*nights(workspace, plain_tree, build="od -N8 /dev/urandom >> out"))
    assert (found.outcome, found.cause, found.answers[0].flaky) == ("not-reproducible", (), True)
    assert "harness reproduce" in found.answers[0].reason


@pytest.mark.long
def test_a_needed_port_is_named_with_what_changed_in_it(workspace, plain_tree):
    runs, uses = [], {"build": "cat $ROOT$PREFIX/share/low/out >> out", "more": "depends: {build: [demo/low]}"}
    for night in ("old", "new"):
        patches = {"patch-a": adding("a", f"a-{night}"), "patch-b": adding("b", f"low-{night}")}
        plain_tree.add("demo/low", "build: {script: cat a b > out}", STAGE_OUT, files={"src/x": ""}, patches=patches)
        noisy_port(plain_tree, night, check=unless("low-new"), **uses)
        runs.append(workspace.build())
    (cause,) = workspace.bisect(*runs).cause
    assert (cause.kind, cause.name, cause.detail) == ("port", "demo/low", "patch patch-b")


@pytest.mark.long
def test_a_patch_that_only_applies_to_the_new_source_is_the_cause_and_the_source_is_not(workspace, plain_tree):
    late = "--- file3.txt\n+++ file3.txt\n@@ -1 +1,2 @@\n file3-new\n+planted\n"
    runs = nights(workspace, plain_tree, check=unless("planted"), new={"patches": {"patch-late": late}})
    (answer,) = workspace.bisect(*runs).answers
    assert (answer.outcome, named(answer), answer.cause[0].old) == ("found", [("patch", "patch-late")], "")
    assert [cause.name for cause in answer.along] == ["src/file3.txt"]


@pytest.mark.long
def test_a_source_and_a_patch_that_only_fit_each_other_cannot_be_told_apart(workspace, plain_tree):
    def rebased(night):
        return {"patches": {"patch-fit": f"--- file3.txt\n+++ file3.txt\n@@ -1 +1 @@\n-file3-{night}\n+fit-{night}\n"}}

    found = workspace.bisect(*nights(workspace, plain_tree, rebased("old"), rebased("new"), check=unless("fit-new")))
    assert (found.outcome, found.exit_code) == ("ambiguous", 1)
    assert named(found) == [("patch", "patch-fit"), ("source", "src/file3.txt")]


@pytest.mark.long
def test_a_failure_that_only_the_mixing_brings_is_not_taken_for_the_cause(workspace, plain_tree):
    """The test's data follow the source, so half of that change fails the same test in another way."""
    check = 'grep -q "file1-$(cut -d- -f2 $TESTSDIR/data1)" "$1" || { echo stale expectation; exit 1; }\n'
    found = workspace.bisect(*nights(workspace, plain_tree, check=check + unless("patch8-new")))
    assert (found.outcome, named(found)) == ("found", [("patch", "patch-08")])


@pytest.mark.long
def test_a_change_to_the_failures_words_is_not_a_part_of_the_cause(workspace, plain_tree):
    check = 'if grep -q patch8-new "$1"; then cut -d- -f2 $TESTSDIR/data1; exit 1; fi'
    assert named(workspace.bisect(*nights(workspace, plain_tree, check=check))) == [("patch", "patch-08")]


@pytest.mark.long
def test_a_list_of_files_that_follows_a_change_is_no_obstacle(workspace, plain_tree):
    stage = "if grep -q file2-new out; then touch extra; fi"
    runs = []
    for night, listed in (("old", ""), ("new", "share/a/extra\n")):
        noisy_port(
            plain_tree, night, check=unless("file2-new"), build=stage, files={"pkg-plist": f"share/a/out\n{listed}"}
        )
        plain_tree.edit("recipes/demo/a/recipe.yaml", "share/a/out\"'}", "share/a/out\"; cp extra $DESTDIR$PREFIX/share/a || true'}")  # fmt: skip
        runs.append(workspace.build())
    found = workspace.bisect(*runs)
    assert (found.outcome, named(found), found.answers[0].along) == ("found", [("source", "src/file2.txt")], ())


@pytest.mark.long
def test_each_failing_test_gets_its_cause_and_one_cause_is_searched_once(workspace, plain_tree):
    suites = {"same": "patch1-new", "other": "patch9-new", "fine": "nothing"}
    tests = "".join(f"  - {{name: {name}, script: '! grep -q {word} $ROOT$PREFIX/share/a/out'}}\n" for name, word in suites.items())  # fmt: skip
    runs = nights(workspace, plain_tree, check=unless("patch1-new"), tests=tests)
    found = workspace.bisect(*runs)
    causes = {answer.cause[0].name: {answer.symptom.subject, *answer.explains} for answer in found.answers}
    assert causes == {"patch-01": {"sum/sum", "same/same"}, "patch-09": {"other/other"}}
    logs = [path.read_text() for path in plain_tree.cache.glob("mutable/bisections/*/runs/2*/*.log")]
    assert len(logs) == found.trials and not any("Running suite fine" in log for log in logs)
    assert named(workspace.bisect(*runs, keywords=["other/other"])) == [("patch", "patch-09")]


def test_runs_with_nothing_to_search_are_refused(workspace, plain_tree):
    good, bad = nights(workspace, plain_tree, check=unless("patch1-new"), build="grep patch1 out > o; mv o out")
    for runs, more, words in (
        ((good, good), {}, "nothing fails"),
        ((bad, bad), {}, "does not show demo/a working"),
        ((good, bad), {"keywords": ["nothing"]}, "no test that -k selects"),
        ((good, bad), {"ports": ["demo/b"]}, 'has no port "demo/b"'),
        ((good, bad), {"file": "bin/none"}, "no package has other bytes"),
        ((good, bad), {"repeat": 0}, "repeat"),
        ((bad, good), {}, "the good run comes first"),
    ):
        with pytest.raises(InputError, match=words):
            workspace.bisect(*runs, **more)
