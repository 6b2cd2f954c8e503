"""The places where a job can run. The engine none changes its system, so it gets containers of the image."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.shipping.test_image import PRIVILEGES, base, image, newest_base  # noqa: F401 (fixtures)
from tests.support.hosts import OTHER_HOSTS, WITH_A_ROOT
from tests.support.tree import TOP

IMAGE_PYTHON = "/usr/lib/ports-harness/bin/python"
ONE_JOB = Path(__file__).with_name("one_job.py").read_text()


@dataclass
class Place:
    engine: str
    python: list
    tarball: Path
    env: dict | None = None
    container: str | None = None

    def command(self, script, *, terminal=False, interact=False, first="", work=None, prefix=None, **limits):
        """`first` is Python that the caller of the engine runs beforehand."""
        asked = {"engine": self.engine, "key": self.tarball.parent.parent.name, "tarball": str(self.tarball)}
        asked |= {
            "script": script,
            "interact": interact,
            "first": first,
            "work": work,
            "prefix": prefix,
            "own_sockets": limits.pop("own_sockets", False),
            "limits": limits,
        }
        python = [word + "t" if terminal and word == "-i" else word for word in self.python]
        return [*python, "-c", ONE_JOB, json.dumps(asked)]

    def run(self, script, **more):
        done = subprocess.run(self.command(script, **more), env=self.env, input=b"", capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return SimpleNamespace(**json.loads(done.stdout))

    def as_root(self, script):
        argv = ["docker", "exec", self.container, "sh", "-ec", script]
        return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def new_system(docker_client, image, todays_jail):  # noqa: F811
    """Makes containers. Each has a loopback of its own and no other network."""
    made = []

    def make(*flags, user="0"):
        argv = ["docker", "run", "-d", "--init", "--network=none", "--entrypoint=sleep", *flags, image, "1800"]
        made.append(name := subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout.strip())
        python = ["docker", "exec", "-i", f"--user={user}", "-e", f"HARNESS_CACHE=/var/tmp/{user}", name, IMAGE_PYTHON]
        return Place("none", python, newest_base(todays_jail), container=name)

    yield make
    for name in made:
        docker_client.api.remove_container(name, force=True, v=True)


def variables_for(request, host):
    """What makes this host's engine the one that is found."""
    if host == "docker":
        request.getfixturevalue("docker_client")
    if host == "podman":
        return request.getfixturevalue("podman")
    return request.getfixturevalue("old_bubblewrap") if host.startswith("bwrap 0.8") else {}


@pytest.fixture(params=["bwrap", "docker", *OTHER_HOSTS])
def engine(request, tree):
    name = request.param.split()[0]
    tree.env |= variables_for(request, request.param) | {"HARNESS_ENGINE": name}
    return name


@pytest.fixture(params=[*WITH_A_ROOT, "none as root", "none as a user"])
def place(request, todays_jail, new_cache):
    if request.param == "none as root":
        return request.getfixturevalue("new_system")()
    if request.param == "none as a user":
        return request.getfixturevalue("new_system")(*PRIVILEGES, user="4321")
    name, tarball = request.param.split()[0], newest_base(todays_jail)
    if request.param.endswith("as a user"):
        user = request.getfixturevalue("user")
        if not (copy := user.home / tarball.relative_to(todays_jail)).exists():
            copy.parent.mkdir(parents=True)
            shutil.copyfile(tarball, copy)
        python = [*user.program[:-1], str(user.home / "venv/bin/python"), "-P"]
        return Place(name, python, copy, os.environ | user.env | variables_for(request, request.param))
    env = os.environ | {"HARNESS_CACHE": new_cache(), "PYTHONPATH": str(TOP)} | variables_for(request, request.param)
    return Place(name, [sys.executable], tarball, env)
