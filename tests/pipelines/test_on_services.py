"""The examples, run by act and gitlab-ci-local."""

import json
import re
import subprocess
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from harness.maintain.ci.cache_file import save_cache
from tests.pipelines.services import BROKEN, PROJECT, WRONG, GitHub, GitLab, commit, copy_harness, git
from tests.shipping.test_image import import_base, newest_base
from tests.support.kernels import RECIPE, SCALE, cases
from tests.support.tree import TOP

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("pipelines")]
TEN_LINES = (TOP / "examples/github/project.yml").read_text()


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    def host():
        return [path.stat().st_mtime_ns for path in map(Path, ("/var/lib/dpkg/status", "/var/lib/apt/lists"))]

    before = host()
    yield tmp_path_factory.mktemp("runner")
    assert host() == before, "the set-up changed a host that lacked nothing"


@pytest.fixture
def github(tmp_path, runner, new_cache):
    return GitHub(tmp_path, runner, HARNESS_CACHE=new_cache())


def summary(github):
    (artifact,) = github.artifacts()
    return (artifact / "summary.md").read_text()


def section(text, title):
    return text.partition(f"## {title}\n")[2].partition("\n## ")[0]


def record(results):
    with tarfile.open(results / "run.tar") as archive:
        return json.load(archive.extractfile(f"{archive.getnames()[0]}/run.json"))


def test_ten_lines_are_red_for_a_pull_request_that_breaks_a_shader_and_for_no_other(github):
    commit(github.repository, PROJECT)
    commit(github.repository, {"README": "a"}, "harmless", "main")
    first = github.run(TEN_LINES, "pull_request")
    assert first.code == 0, first
    assert "No run of main is kept" in summary(github)

    git(github.repository, "switch", "-q", "main")
    assert github.run(TEN_LINES, "push").code == 0

    commit(github.repository, {"shaders/scale.comp": BROKEN}, "broken", "main")
    broken = github.run(TEN_LINES, "pull_request")
    assert broken.code == 1, broken
    assert "::error file=shaders/scale.comp,line=10,title=[new] project/demo failed in spirv::" in broken.stdout
    assert "1 new failure, 0 there already, 0 fixed" in broken.stdout.partition("Summary - ")[2]
    assert "'absent'" in section(summary(github), "New failures")
    assert (github.artifacts()[0] / "report/index.html").exists()

    commit(github.repository, {"shaders/other.comp": WRONG}, "main")
    assert github.run(TEN_LINES, "push").code == 1
    commit(github.repository, {"shaders/scale.comp": WRONG}, "wrong", "main")
    for event in ("pull_request_target", "pull_request"):  # the first runs with main's rights, and must leave no run
        wrong = github.run(TEN_LINES.replace("pull_request", event), event)
        assert wrong.code == 1, wrong
        assert "kernels/scale" in section(summary(github), "New failures")
        assert "kernels/other" in section(summary(github), "Failures that `main` has too")
    assert re.search(r"::warning file=harness.yaml,line=\d+,title=\[already on main\] Fail%3A kernels/other", wrong.stdout)  # fmt: skip

    commit(github.repository, {"shaders/other.comp": SCALE}, "mended", "main")
    assert github.run(TEN_LINES, "pull_request").code == 0
    assert "kernels/other" in section(summary(github), "Fixed")
    assert [cache["scope"] for cache in github.saved("run")] == ["refs/heads/main"] * 2


def test_a_red_run_saves_its_cache_and_the_next_builds_nothing(tmp_path, runner, new_cache):
    github = GitHub(tmp_path, runner)
    commit(github.repository, PROJECT | {"harness.yaml": "name: demo\nversion: 1\nuses: nothing\n"})
    unread = github.run(TEN_LINES, "push")
    assert unread.code == 1
    assert "::error file=harness.yaml,line=3," in unread.stdout
    assert "harness.yaml:3" in section(summary(github), "The run could not go on")
    # In place of that empty cache comes one with a base system, which would take long to make.
    save_cache(Path(new_cache(private=True)), tmp_path / "cache.tar.zst", 1 << 40)
    subprocess.run(["tar", "-cf", github.saved("cache")[0]["file"], "cache.tar.zst"], cwd=tmp_path, check=True)

    commit(github.repository, PROJECT | {"shaders/other.comp": WRONG})
    assert github.run(TEN_LINES, "push").code == 1
    assert record(github.artifacts()[0])["ports"][0]["from_run"] is None
    commit(github.repository, {}, "same", "main")
    assert github.run(TEN_LINES, "pull_request").code == 1
    assert record(github.artifacts()[0])["ports"][0]["from_run"]
    assert "no new failure, 1 there already" in summary(github)
    assert [cache["scope"] for cache in github.saved("cache")] == ["refs/heads/main"] * 2 + ["refs/pull/3/merge"]


def test_the_shards_of_a_ports_tree_keep_apart_and_are_merged(github):
    workflow, port = (TOP / "examples/github/ports.yml").read_text(), "recipes/demo/a"
    files = {"recipe.yaml": f"name: a\nversion: 1\nsource: [{{path: src}}]\ndrivers: [lavapipe]{RECIPE}"}
    files |= {"src/a.comp": SCALE, "src/b.comp": SCALE, "tests/cases.yaml": cases("a", "b")}
    commit(github.repository, {f"{port}/{name}": text for name, text in files.items()})
    passed = github.run(workflow, "push")
    assert passed.code == 0, passed
    assert len({cache["key"] for cache in github.saved("run")}) == 3

    commit(github.repository, {f"{port}/src/b.comp": WRONG}, "wrong", "main")
    assert github.run(workflow, "pull_request").code == 1
    merged, *shards = ((artifact / "summary.md").read_text() for artifact in github.artifacts())
    assert "kernels/b" in section(merged, "New failures")
    assert sorted("1 new failure" in text for text in shards) == [False, True]
    assert not any("vanished" in text for text in shards)


def test_a_command_that_never_reaches_the_driver_is_red(github):
    commit(github.repository, {"Makefile": "all:\ncheck:\n\t@echo computed on the CPU\n"})
    ran = github.run((TOP / "examples/github/command.yml").read_text(), "push")
    assert ran.code == 1, ran
    assert {test["status"] for test in record(github.artifacts()[0])["ports"][0]["tests"]} == {"NoDispatch"}


def test_a_night_is_compared_with_the_one_before(github):
    workflow = (TOP / "examples/github/nightly.yml").read_text().replace("--full", "--full --no-update")
    commit(github.repository, PROJECT)
    assert github.run(workflow, "workflow_dispatch").code == 0
    commit(github.repository, {"shaders/other.comp": WRONG})
    assert github.run(workflow, "workflow_dispatch").code == 1
    assert "kernels/other" in section(summary(github), "New failures")


def test_on_gitlab_a_merge_request_is_compared_with_its_target(tmp_path, runner, new_cache):
    gitlab = GitLab(tmp_path, HARNESS_CACHE=new_cache())
    pipeline = "".join((TOP / f"examples/gitlab/{name}.yml").read_text() for name in ("project", "nightly"))
    files = {".gitlab-ci.yml": pipeline.replace("--full", "--full --no-update"), "shaders/other.comp": WRONG}
    target = commit(gitlab.repository, PROJECT | files)
    request = {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_MERGE_REQUEST_DIFF_BASE_SHA": target}

    commit(gitlab.repository, {"shaders/scale.comp": WRONG}, "wrong", "main")
    wrong = gitlab.run("harness", **request)
    assert wrong.code == 1, wrong
    assert "1 new failure, 1 there already, 0 fixed" in wrong.stdout
    assert "new: Fail: kernels/scale [lavapipe]" in wrong.stdout
    assert ElementTree.parse(gitlab.results("harness") / "junit.xml").getroot().get("failures") == "2"

    commit(gitlab.repository, {"shaders/other.comp": SCALE}, "mended", "main")
    mended = gitlab.run("harness", **request)
    assert mended.code == 0, mended
    assert "no new failure, 0 there already, 1 fixed" in mended.stdout

    assert gitlab.run("nightly", CI_PIPELINE_SOURCE="schedule").code == 0
    commit(gitlab.repository, {"shaders/other.comp": WRONG}, "mended")
    assert "1 new failure" in gitlab.run("nightly", CI_PIPELINE_SOURCE="schedule").stdout


def test_gitlabs_job_sets_itself_up_in_a_container_without_privileges(tmp_path, docker_client, todays_jail):
    """The shell executor has no container, so here the job's lines run in one directly."""
    (job,) = yaml.safe_load((TOP / "examples/gitlab/project.yml").read_text()).values()
    copy_harness(tmp_path / "harness")
    script = "\n".join(job["before_script"] + job["script"])
    script = script.replace(
        "https://HOST/OWNER/harness@REF", f"file://localhost/source@{commit(tmp_path / 'harness', {})}"
    )
    target = commit(tmp_path / "project", PROJECT)
    commit(tmp_path / "project", {"shaders/scale.comp": WRONG}, "wrong", "main")
    variables = job["variables"] | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": target}
    argv = ["docker", "run", "--rm", "--network=host", *(f"--env={name}={value}" for name, value in variables.items())]
    argv += [f"--volume={tmp_path}:/given:ro", import_base(docker_client, newest_base(todays_jail)), "bash", "-ec"]
    cloned = "cp -r /given/harness /source; mkdir /builds; cp -r /given/project /builds; cd /builds/project"
    done = subprocess.run([*argv, f"{cloned}\n{script}"], capture_output=True, text=True)
    assert done.returncode == 1, done.stderr[-4000:]
    assert "the engine is none" in done.stderr
    assert "1 new failure, 0 there already, 0 fixed" in done.stdout, done.stderr[-4000:]
    assert "Saved the cache" in done.stderr
