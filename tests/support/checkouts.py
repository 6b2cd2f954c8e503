"""Git checkouts for tests, and a look into all that a run would publish."""

import io
import os
import subprocess
import tarfile

from tests.support.tree import write

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SETTINGS = ("user.name=A", "user.email=a@example.org", "init.defaultBranch=main", "protocol.file.allow=always")


def git(folder, *words):
    argv = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *map(str, words)]
    done = subprocess.run(argv, cwd=folder, env=os.environ | _ALONE, capture_output=True)
    assert done.returncode == 0, done.stderr
    return os.fsdecode(done.stdout).strip()


def commit(folder, files=()):
    write(folder, dict(files))
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "A change")
    return git(folder, "rev-parse", "HEAD")


def repository(folder, files, *flags):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", *flags)
    commit(folder, files)
    return folder


def control_files(package):
    data = subprocess.run(["dpkg-deb", "--ctrl-tarfile", package], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return {info.name[2:]: archive.extractfile(info).read() for info in archive if info.isreg()}


def all_bytes(folder):
    """Of its files, with packages unpacked."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    unpacked = [
        subprocess.run(["dpkg-deb", part, path], capture_output=True, check=True).stdout
        for path in paths
        if path.suffix == ".deb"
        for part in ("--ctrl-tarfile", "--fsys-tarfile")
    ]
    return b"".join([*(path.read_bytes() for path in paths), *unpacked])
