"""A repository on a service of the test's own, whose pipelines act and gitlab-ci-local run on this host."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.pipelines import stand_ins
from tests.support.kernels import RECIPE, SCALE, cases
from tests.support.tree import TOP, Result, write

PROJECT = {
    "harness.yaml": "name: demo\nversion: 1.0\ndrivers: [lavapipe]\n" + RECIPE.replace("*.comp", "shaders/*.comp"),
    "shaders/scale.comp": SCALE,
    "shaders/other.comp": SCALE,
    ".harness/tests/cases.yaml": cases("scale", "other"),
}
WRONG = SCALE.replace("* factor", "+ factor")
BROKEN = SCALE.replace("* factor", "* absent")


def git(folder, *words):
    settings = ["-c", "user.name=A", "-c", "user.email=a@example.invalid", "-c", "protocol.file.allow=always"]
    return subprocess.check_output(["git", *settings, "-C", folder, *words], text=True).strip()


def commit(folder, files, branch="main", start=None):
    if not (folder / ".git").exists():
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "-q", "-b", branch)
    elif start or git(folder, "branch", "--show-current") != branch:
        git(folder, "switch", "-q", *(["-C", branch, start] if start else [branch]))
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "A change")
    return git(folder, "rev-parse", "HEAD")


def copy_harness(folder):
    folder.mkdir()
    shipped = ("action.yml", "action", "scripts", "harness", "recipes", "patches", "pyproject.toml", "README.md")
    subprocess.run(["cp", "-r", *shipped, *TOP.glob("*.py"), ".gitignore", folder], cwd=TOP, check=True)


class Service:
    def __init__(self, folder, **env):
        self.folder, self.repository, self.runs = folder, folder / "repository", 0
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("HARNESS_", "GITHUB_", "CI_")) or "DEBIAN" in k}  # fmt: skip
        self.env = inherited | {"SERVICE": str(folder), "XDG_CONFIG_HOME": str(folder / "config")} | env

    def _run(self, *argv):
        assert shutil.which(argv[0]), f"{argv[0]} is missing; `make long` installs it"
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(list(map(str, argv)), cwd=self.repository, env=self.env, text=True, **streams)
        (self.folder / f"{self.runs}.log").write_text(done.stdout)
        return Result(done.returncode, done.stdout, "", self.repository)


class GitHub(Service):
    def __init__(self, folder, runner, **env):
        """`runner` is the runner's disk, which keeps the installed harness."""
        super().__init__(folder, **env)
        self.runner = runner
        stand_ins.write_actions(folder / "actions")
        copy_harness(folder / "harness")

    def run(self, workflow, event, *, target="main"):
        """The event is for the branch that the repository is on."""
        self.runs += 1
        branch, sha = git(self.repository, "branch", "--show-current"), git(self.repository, "rev-parse", "HEAD")
        payload = {"repository": {"default_branch": "main"}}
        if event.startswith("pull_request"):
            payload |= {"number": self.runs, "pull_request": {"base": {"ref": target, "sha": sha}, "head": {"ref": branch}}}  # fmt: skip
        else:
            payload |= {"ref": f"refs/heads/{branch}", "after": sha}
        write(self.folder, {"event.json": json.dumps(payload), "workflow.yml": workflow})
        actions = {"checkout": 5, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
        self.env["ACT_DISABLE_VERSION_CHECK"] = "1"
        return self._run(
            *("act", event, "-W", self.folder / "workflow.yml", "-e", self.folder / "event.json"),
            *("-P", "ubuntu-latest=-self-hosted", "--action-cache-path", self.runner, "--action-offline-mode"),
            *("--no-cache-server", "--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"),
            *("--no-skip-checkout", "--container-daemon-socket=-", f"--env=GITHUB_RUN_ID={self.runs}"),
            "--secret=GITHUB_TOKEN=no-token",  # or act asks gh for the user's
            f"--local-repository=OWNER/harness@REF={self.folder}/harness",
            *(f"--local-repository=actions/{name}@v{at}={self.folder}/actions/{name}" for name, at in actions.items()),
        )

    def artifacts(self):
        return sorted((self.folder / "artifacts" / str(self.runs)).glob("*"))

    def saved(self, kind):
        return [cache for cache in stand_ins.caches(self.folder) if f"-{kind}-" in cache["key"]]


class GitLab(Service):
    """The shell executor ignores `image:`. With `harness` on the PATH, the example installs nothing."""

    def __init__(self, folder, **env):
        super().__init__(folder, PYTHONPATH=str(TOP), **env)
        write(folder, {"bin/harness": f'#!/bin/sh\nexec "{sys.executable}" -P -m harness "$@"\n'})
        (folder / "bin/harness").chmod(0o755)
        self.env["PATH"] = f"{folder}/bin:{self.env['PATH']}"

    def run(self, job, **variables):
        self.runs += 1
        git(self.repository, "config", "remote.origin.url", "https://gitlab.invalid/a/demo.git")
        shutil.rmtree(self.results(job), ignore_errors=True)
        return self._run(
            *("gitlab-ci-local", job, "--force-shell-executor", "--shell-isolation", "--no-artifacts-to-source"),
            *("--no-color", f"--home={self.folder}/home"),
            *(f"--variable={name}={value}" for name, value in variables.items()),
        )

    def results(self, job):
        return Path(self.repository, ".gitlab-ci-local/artifacts", job, "harness-ci/results")
