"""The wheel, installed outside the checkout for an ordinary user."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.hosts import end_podman
from tests.support.servers import AS_ROOT
from tests.support.tree import TOP, Tree

USER = "harness-test"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, TOP], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def user(wheel):
    """A tree of the user who runs the tests or, for root, of an account that is made for them.

    Its tests belong in the group "wheel", so that only one worker makes that account.
    """
    home = Path(tempfile.mkdtemp(prefix="harness-user-"))
    subprocess.run(["/usr/bin/python3", "-m", "venv", home / "venv"], check=True)
    subprocess.run([home / "venv/bin/pip", "install", "-q", wheel], check=True)
    (home / "run").mkdir(0o700)
    folders = {"HOME": home, "HARNESS_CACHE": home / "cache", "XDG_RUNTIME_DIR": home / "run"}
    folders |= {"XDG_CONFIG_HOME": home / ".config", "XDG_DATA_HOME": home / ".local/share"}
    path = f"{os.path.dirname(shutil.which('podman') or '/bin/')}:/usr/bin:/usr/sbin"
    tree = Tree(
        home / "tree", {name: str(folder) for name, folder in folders.items()} | {"PYTHONPATH": "", "PATH": path}
    )
    tree.program, tree.uid, tree.home = [str(home / "venv/bin/harness")], os.getuid(), home
    tree.env["STORAGE_DRIVER"] = "overlay"  # or Podman 4.3 would copy the root for each job
    if os.getuid() == 0:
        subprocess.run(["useradd", "--no-create-home", USER], check=False, capture_output=True)
        account = pwd.getpwnam(USER)
        socket = Path(os.environ.get("DOCKER_HOST", "/run/docker.sock").removeprefix("unix://"))
        groups = f"--groups={socket.stat().st_gid}" if socket.exists() else "--clear-groups"
        tree.program = ["setpriv", f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}", groups, *tree.program]
        tree.uid = account.pw_uid
        tree.env |= {"USER": USER, "LOGNAME": USER}
        for folder in (home, home / "run", tree.path):
            os.chown(folder, account.pw_uid, account.pw_gid)
    home.chmod(0o755)
    yield tree
    if (home / "run/libpod").exists():
        end_podman(tree.program[:-1], tree.env, home)
    subprocess.run([*AS_ROOT, "rm", "-rf", home], check=True)
    if os.getuid() == 0:
        Path(f"/dev/shm/libpod_rootless_lock_{tree.uid}").unlink(missing_ok=True)
        subprocess.run(["userdel", "--force", USER], check=False, capture_output=True)
