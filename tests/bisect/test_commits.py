"""From a changed git source on to the commit."""

import math

import pytest

from tests.support.bisecting import named, noisy_port, unless
from tests.support.checkouts import commit, git, repository
from tests.support.inprocess import InProcessWorkspace
from tests.support.tree import write
from tests.support.upstreams import Upstreams

PROJECT = """
build: {script: 'sh make.sh; cat *.txt > out'}
tests: [{name: sum, script: 'sh $TESTSDIR/check.sh out'}]
"""


def history(folder, count, special):
    return [commit(folder, {"step.txt": f"step{n}\n", **special.get(n, {})}) for n in range(1, count + 1)]


def test_one_commit_of_64_among_thirty_other_changes(workspace, plain_tree, web, tmp_path):
    upstreams = Upstreams(web, tmp_path / "upstreams")
    first = upstreams.publish("lib", {"step.txt": "step0\n"}, tag="v1")
    commits = history(tmp_path / "upstreams/work/lib", 63, {41: {"bug.txt": "planted\n"}})
    upstreams.publish("lib", {"step.txt": "last\n"}, tag="v2")
    runs = []
    for night, tag in (("old", "v1"), ("new", "v2")):
        sources = f"source: [{{path: src}}, {{git: '{upstreams.url('lib')}', tag: {tag}, into: lib}}]"
        noisy_port(plain_tree, night, check=unless("planted"), build="cat lib/*.txt >> out", more=sources)
        plain_tree.run("makesum", "demo/a")
        runs.append(workspace.build())
    found = workspace.bisect(*runs)
    (cause,) = found.cause
    assert (found.outcome, cause.kind, cause.old, cause.new) == ("found", "source", commits[39], commits[40])
    assert (cause.detail, cause.files) == ("A change", ("bug.txt", "step.txt")) and first not in commits
    assert found.answers[0].changed == 31 + 64 and found.trials <= 2 * math.log2(31 + 64) + 4


@pytest.fixture
def project(tmp_path):
    files = {"harness.yaml": PROJECT, "make.sh": "", "step.txt": "step0\n", "tests/check.sh": unless("planted")}
    return InProcessWorkspace(repository(tmp_path / "blur", files), tmp_path / "cache")


@pytest.mark.long
def test_a_projects_commit_on_a_merged_branch_with_commits_that_do_not_build(project):
    top, good = project.tree, project.build()
    history(top, 6, {2: {"make.sh": "false"}, 6: {"make.sh": ""}})
    git(top, "checkout", "-q", "-b", "side")
    commit(top, {"other.txt": "x\n"})
    culprit = commit(top, {"bug.txt": "planted\n"})
    commit(top, {"other.txt": "y\n"})
    git(top, "checkout", "-q", "main")
    commit(top, {"third.txt": "z\n"})
    git(top, "merge", "-q", "--no-edit", "side")
    head = git(top, "rev-parse", "HEAD")
    (cause,) = project.bisect(good, project.build()).cause
    assert (cause.new, cause.files) == (culprit, ("bug.txt",))
    assert (git(top, "rev-parse", "HEAD"), git(top, "status", "--porcelain")) == (head, "")


def test_a_projects_recipe_and_tests_follow_each_commit(project):
    top, good = project.tree, project.build()
    edits = {2: {"harness.yaml": PROJECT + "env: {STRICT: 1}"}, 4: {"tests/check.sh": 'test -z "$STRICT"'}}
    commits = history(top, 5, edits)
    assert project.bisect(good, project.build()).cause[0].new == commits[3]


@pytest.mark.long
def test_commits_that_do_not_build_just_before_the_failure_are_all_named(project):
    top, good = project.tree, project.build()
    commits = history(top, 5, {2: {"make.sh": "false"}, 3: {"bug.txt": "planted\n"}, 4: {"make.sh": ""}})
    found = project.bisect(good, project.build())
    assert (found.outcome, [cause.new for cause in found.cause]) == ("ambiguous", commits[1:4])


@pytest.mark.long
def test_edits_that_no_commit_holds(project):
    top, good = project.tree, project.build()
    write(top, {"step.txt": "planted\n", "make.sh": "true"})
    assert named(project.bisect(good, project.build())) == [("source", "step.txt")]
    git(top, "stash", "-q")
    commit(top, {"other.txt": "x\n"})
    git(top, "stash", "pop", "-q")
    (cause,) = project.bisect(good, project.build()).cause
    assert (cause.name, cause.files) == ("uncommitted edits", ("make.sh", "step.txt"))


@pytest.mark.long
def test_a_fix_that_only_the_good_runs_branch_has_blames_no_commit(project):
    top = project.tree
    commit(top, {"bug.txt": "planted\n"})
    git(top, "checkout", "-q", "-b", "fixed")
    commit(top, {"bug.txt": "mended\n"})
    good = project.build()
    git(top, "checkout", "-q", "main")
    tip = history(top, 3, {})[-1]
    (answer,) = project.bisect(good, project.build()).answers
    assert (answer.outcome, answer.cause[0].name, answer.cause[0].new, answer.cause[0].files) == ("found", "checkout", tip, ())  # fmt: skip
    assert "No commit that leads from" in answer.notes[0]
