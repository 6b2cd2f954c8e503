"""What the CI examples leave within reach of a stranger's recipes, and what their artifacts keep."""

import os
import subprocess

import pytest
import yaml

from tests.support.tree import TOP, write

WORKFLOWS = {path.stem: yaml.safe_load(path.read_text()) for path in TOP.glob("examples/github/*.yml")}
JOBS = {f"{name}/{key}": job["steps"] for name, flow in WORKFLOWS.items() for key, job in flow["jobs"].items()}
GITLAB = yaml.safe_load((TOP / "examples/gitlab-ci.yml").read_text())
FIRST_ON_NODE_24 = {"checkout": 5, "cache": 5, "upload-artifact": 6, "download-artifact": 7}


def using(steps, action):
    return [step for step in steps if step.get("uses", "").startswith(f"actions/{action}")]


def run_steps(steps, word, folder):
    for step in steps:
        if word in step.get("run", ""):
            subprocess.run(["sh", "-ec", step["run"]], cwd=folder, check=True)


@pytest.mark.parametrize("name", JOBS)
def test_a_checkout_keeps_no_token_and_git_may_read_it(name):
    (checkout,) = using(JOBS[name], "checkout")
    assert checkout["with"]["persist-credentials"] is False
    assert "safe.directory" in JOBS[name][JOBS[name].index(checkout) + 1].get("run", "")


def test_a_pull_request_is_given_no_secret_and_saves_no_cache():
    text = (TOP / "examples/github/pull-request.yml").read_text()
    assert "secrets." not in text
    assert "cache/save" not in text
    assert WORKFLOWS["pull-request"]["permissions"] == {"contents": "read"}


def test_gitlabs_token_is_taken_out_of_the_checkout(tmp_path):
    env = os.environ | {
        "HOME": str(tmp_path),
        "CI_PROJECT_DIR": str(tmp_path),
        "CI_PROJECT_URL": "https://git.invalid/a",
    }
    cloned = ["git init -q", "git remote add origin https://gitlab-ci-token:classified@git.invalid/a.git"]
    script = "\n".join([*cloned, *GITLAB[".harness"]["before_script"]])
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, check=True)
    assert "classified" not in (tmp_path / ".git/config").read_text()


def test_a_merge_request_and_the_nights_keep_separate_caches():
    assert GITLAB["merge-request"]["cache"]["key"] != GITLAB["nightly"]["cache"]["key"]


def test_no_action_needs_a_node_that_runners_have_dropped():
    for action, first in FIRST_ON_NODE_24.items():
        versions = [int(step["uses"].partition("@v")[2]) for steps in JOBS.values() for step in using(steps, action)]
        assert min(versions) >= first, action


def test_a_night_is_uploaded_with_its_hidden_and_executable_files(tmp_path):
    write(tmp_path, {"logs/2030/ports/.hidden": "", "logs/2030/ports/script": ""})
    (tmp_path / "logs/2030/ports/script").chmod(0o755)
    (tmp_path / "logs/latest").symlink_to("2030")
    run_steps(JOBS["nightly/nightly"], "tar ", tmp_path)
    (upload,) = using(JOBS["nightly/nightly"], "upload-artifact")
    subprocess.run(["tar", "-xf", upload["with"]["path"]], cwd=tmp_path, check=True)
    assert (tmp_path / "ports/.hidden").exists()
    assert os.access(tmp_path / "ports/script", os.X_OK)


def test_a_shard_reaches_the_merge_whatever_its_files_are_named(tmp_path):
    write(tmp_path, {"shard/2030/run.json": "", "shard/2030/artifacts/a::b.png": ""})
    run_steps(JOBS["pull-request/build"], "tar ", tmp_path)
    (upload,) = using(JOBS["pull-request/build"], "upload-artifact")
    write(tmp_path, {f"shards/shard-1/{upload['with']['path']}": (tmp_path / upload["with"]["path"]).read_bytes()})
    run_steps(JOBS["pull-request/report"], "tar ", tmp_path)
    assert (tmp_path / "shards/shard-1/2030/artifacts/a::b.png").exists()
