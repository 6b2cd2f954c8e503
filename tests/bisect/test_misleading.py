"""Changes that look like the cause and are not, and runs as they really reach a maintainer."""

import shutil

import pytest

from tests.support.bisecting import adding, named
from tests.support.checkouts import commit, repository
from tests.support.inprocess import InProcessWorkspace
from tests.support.tree import STAGE_OUT, write
from tests.support.upstreams import Upstreams

OUT = "$ROOT$PREFIX/share/a/out"
BUILD = "build: {script: cat *.txt > out}"
CLEAN = f"tests: [{{name: t, script: '! grep -q planted {OUT}'}}]"


@pytest.fixture
def night(workspace, plain_tree):
    """Builds the port anew from these parts."""

    def run(*parts, files=(), patches=(), how=workspace.build, **flags):
        for top in ("recipes", "patches"):
            shutil.rmtree(plain_tree.path / top / "demo/a", ignore_errors=True)
        plain_tree.add("demo/a", STAGE_OUT, *parts, files={"src/a.txt": "", **dict(files)}, patches=patches)
        return how(**flags)

    return run


def test_half_of_an_edit_that_fails_in_the_same_words_is_not_blamed(workspace, night):
    test = f"tests: [{{name: t, script: 'cmp -s {OUT} $TESTSDIR/want'}}]"
    good = night(BUILD, test, files={"src/a.txt": "1", "tests/want": "1"})
    bad = night(BUILD, test, files={"src/a.txt": "2", "tests/want": "2", "src/z.txt": "planted"})
    assert named(workspace.bisect(good, bad)) == [("source", "src/z.txt")]


@pytest.mark.long
def test_two_changes_that_each_bring_it_in_are_both_named(workspace, night):
    good, bad = night(BUILD, CLEAN), night(BUILD, CLEAN, files={"src/b.txt": "planted", "src/c.txt": "planted"})
    (answer,) = workspace.bisect(good, bad).answers
    assert [cause.name for cause in (*answer.cause, *answer.also)] == ["src/b.txt", "src/c.txt"]


@pytest.mark.long
def test_a_renamed_patch_is_one_change(workspace, night):
    mend = "--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-planted\n+mended\n"
    good = night(BUILD, CLEAN, files={"src/a.txt": "planted\n"}, patches={"patch-1": mend})
    bad = night(BUILD, CLEAN, files={"src/a.txt": "planted\n", "src/z.txt": "planted"}, patches={"patch-2": mend})
    (answer,) = workspace.bisect(good, bad).answers
    assert (named(answer), answer.changed, answer.also) == ([("source", "src/z.txt")], 2, ())


@pytest.mark.long
def test_a_patch_that_upstream_took_follows_the_commits(workspace, plain_tree, web, tmp_path):
    upstreams, runs = Upstreams(web, tmp_path / "upstreams"), []
    steps = {0: {"a.txt": "planted\n"}, 3: {"a.txt": "mended\n"}, 6: {"z.txt": "planted\n"}}
    commits = [upstreams.publish("lib", {"step": str(n), **steps.get(n, {})}) for n in range(9)]
    for pinned in (commits[0], commits[-1]):
        shutil.rmtree(plain_tree.path / "patches", ignore_errors=True)
        patches = {"patch-backport": "--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-planted\n+mended\n"} if not runs else {}
        source = f"source: [{{git: '{upstreams.url('lib')}', commit: {pinned}}}]"
        plain_tree.add("demo/a", source, BUILD, STAGE_OUT, CLEAN, patches=patches)
        runs.append(workspace.build())
    (answer,) = workspace.bisect(*runs).answers
    assert (answer.outcome, [cause.new for cause in answer.cause], answer.also) == ("found", [commits[6]], ())


@pytest.mark.long
def test_a_build_that_was_bad_by_chance_has_no_cause(workspace, night, tmp_path):
    build = f"build: {{script: 'cat /.{tmp_path}/luck > out'}}"
    write(tmp_path, {"luck": "fine"})
    good = night(build, CLEAN)
    write(tmp_path, {"luck": "planted"})
    bad = night(build, CLEAN, files={"src/README": "x"})
    write(tmp_path, {"luck": "fine"})
    found = workspace.bisect(good, bad, repeat=4)
    assert (found.outcome, found.cause, found.answers[0].flaky) == ("not-reproducible", (), True)


@pytest.mark.long
def test_a_test_that_fails_only_after_another_runs_with_it(workspace, night):
    one = f"case $t in a) grep planted {OUT} > left; true;; b) test ! -s left;; esac && r=Pass || r=Fail"
    script = f'for t in "$@"; do echo harness: start $t; {one}; echo harness: $r $t; done'
    tests = f"tests: [{{name: t, batch: 2, list: 'echo a; echo b', script: '{script}'}}]"
    good, bad = night(BUILD, tests), night(BUILD, tests, files={"src/y.txt": "", "src/z.txt": "planted"})
    assert "It passes alone" in bad.ports[0].unexpected[0].message
    assert named(workspace.bisect(good, bad)) == [("source", "src/z.txt")]


@pytest.mark.long
def test_the_runs_own_flags_count(workspace, night):
    tests = "tests: [{name: t, script: 'test $HARNESS_FULL = 0'}]"
    good, bad = (
        night(BUILD, tests, processes=700),
        night(BUILD, tests, files={"src/b.txt": ""}, processes=700, full=True),
    )
    workspace.engine.jobs.clear()
    assert named(workspace.bisect(good, bad)) == [("option", "--full")]
    assert {job.limits.processes for job in workspace.engine.jobs} == {700}


@pytest.mark.long
def test_runs_that_came_as_zip_files(workspace, plain_tree, tmp_path):
    runs = []
    for text in ("fine", "planted"):
        files = {"src/a.txt": text, "tests/check": '#!/bin/sh\n! grep -q planted "$1"\n'}
        folder = plain_tree.add("demo/a", BUILD, STAGE_OUT, f"tests: [{{name: t, script: '$TESTSDIR/check {OUT}'}}]", files=files)  # fmt: skip
        (folder / "tests/check").chmod(0o755)
        shutil.unpack_archive(shutil.make_archive(tmp_path / text, "zip", workspace.folder(workspace.build())), tmp_path / text)  # fmt: skip
        runs.append(tmp_path / text)
    assert named(workspace.bisect(*runs)) == [("source", "src/a.txt")]


def test_a_new_dependency_that_does_not_build(workspace, plain_tree, night):
    good = night(BUILD)
    plain_tree.add("demo/low", "build: {script: 'false'}")
    found = workspace.bisect(good, night(BUILD, "depends: {build: [demo/low]}", files={"src/b.txt": ""}))
    assert [(cause.name, cause.new) for cause in found.cause] == [("depends.build", "demo/low")]


@pytest.mark.long
def test_a_night_drops_a_cause_that_is_gone_and_shows_no_secret(workspace, night):
    nightly = {"how": workspace.nightly, "bisect": True}
    build = "build: {script: 'cat *.txt > out; echo $FROM >> out'}"
    night(build, CLEAN, "env: {FROM: 'https://bot:S3CRET@example.org/fine'}", **nightly)
    patch = {"patch-a": adding("b.txt", "planted")}
    second = night(build, CLEAN, "env: {FROM: 'https://bot:S3CRET@example.org/fine'}", patches=patch, **nightly)
    third = night(build, CLEAN, "env: {FROM: 'https://bot:S3CRET@example.org/planted'}", **nightly)
    assert [named(each.bisection) for each in (second, third)] == [[("patch", "patch-a")], [("recipe", "env.FROM")]]
    assert not any("S3CRET" in path.read_text() for path in (third.summary, third.report, third.summary.with_name("bisect.json")))  # fmt: skip


@pytest.mark.long
def test_a_projects_untracked_files_and_new_options(tmp_path):
    recipe = "build: {script: 'cat needed *.txt > out; echo x$OPTION_X >> out'}\ntests: [{name: t, script: '! grep -E \"planted|xON\" out'}]\n"
    top = repository(tmp_path / "blur", {"harness.yaml": recipe, "a.txt": ""})
    project = InProcessWorkspace(top, tmp_path / "cache")

    def build(**untracked):
        write(top, {"needed": "", **untracked})
        run = project.build()
        for name in ("needed", *untracked):
            (top / name).unlink()
        return run

    good = build(notes="deleted since")
    commit(top, {"harness.yaml": recipe + "options: {X: {}}\n"})
    edited = build(**{"new.txt": "planted"})
    culprit = commit(top, {"harness.yaml": recipe + "options: {X: {default: true}}\n"})
    commit(top, {"b.txt": ""})
    bad = build()
    write(top, {"needed": "", "new.txt": "planted"})
    assert [cause.new for cause in project.bisect(good, bad).cause] == [culprit]
    assert [(cause.name, cause.files) for cause in project.bisect(good, edited).cause] == [("uncommitted edits", ("new.txt",))]  # fmt: skip
