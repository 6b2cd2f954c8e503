"""The engines of other hosts than this one: an old bubblewrap, and Podman."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.servers import AS_ROOT
from tests.support.tree import write


def slow(*names):
    return [pytest.param(name, marks=pytest.mark.long) for name in names]


OTHER_HOSTS = slow("bwrap 0.8", "podman")
AS_A_USER = slow("bwrap 0.8 as a user", "podman as a user")
WITH_A_ROOT = ["bwrap", "docker", *OTHER_HOSTS, *AS_A_USER]


@pytest.fixture(scope="session")
def old_bubblewrap():
    """The variables with which any user finds bubblewrap 0.8 first."""
    program = shutil.which("bwrap-0.8")
    assert program, "bwrap-0.8 is missing; `make test` fetches it"
    with tempfile.TemporaryDirectory(prefix="harness-bwrap-") as folder:
        os.chmod(folder, 0o755)
        shutil.copy(program, f"{folder}/bwrap")
        yield {"PATH": f"{folder}:/usr/bin:/usr/sbin"}


@pytest.fixture(scope="session")
def podman():
    """The variables that keep Podman away from the images and containers of whoever runs the tests."""
    assert shutil.which("podman"), "podman is missing; `make test` installs it"
    folder = Path(tempfile.mkdtemp(prefix="harness-podman-"))
    places = f'graphroot = "{folder}/images"\nrootless_storage_path = "{folder}/images"\nrunroot = "{folder}/run"'
    write(
        folder,
        {
            "storage.conf": f'[storage]\ndriver = "overlay"\n{places}\n[storage.options.overlay]\nskip_mount_home = "true"\n'
        },
    )
    variables = {"CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"), "XDG_RUNTIME_DIR": str(folder)}
    yield variables
    end_podman([], os.environ | variables, folder)
    subprocess.run([*AS_ROOT, "rm", "-rf", folder], check=True)


def ask_podman(prefix, env, folder, *words):
    argv = [*prefix, shutil.which("podman"), f"--network-config-dir={folder}/networks", *words]
    return subprocess.run(argv, env=env, cwd="/", capture_output=True, text=True, check=True).stdout


def end_podman(prefix, env, folder):
    """It keeps a process for each user, which holds that user's namespace."""
    ask_podman(prefix, env, folder, "system", "migrate")
