"""A pinned commit as a tar file. Nothing is checked out, so no hook or filter of the repository runs."""

import math
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness.credentials import without_credentials
from harness.errors import HostError, PortError
from harness.sources.download import stall_seconds

_NO_NETWORK = (
    "Could not resolve",
    "Failed to connect",
    "Couldn't connect",
    "timed out",
    "too slow",
    "error: 5",
    "error: 429",
)


def patience() -> tuple[str, ...]:
    """Settings that end a transfer which has stalled."""
    return ("-c", "http.lowSpeedLimit=1", "-c", f"http.lowSpeedTime={math.ceil(stall_seconds())}")


def list_tags(url: str) -> list[str]:
    argv = [_program(), *patience(), "ls-remote", "--tags", "--refs", "--", url]
    done = subprocess.run(argv, env=_env(), capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    if done.returncode:
        raise HostError(without_credentials(f"cannot list the tags of {url}: {done.stderr.strip()}"))
    return re.findall(r"refs/tags/(\S+)", done.stdout)


def _program() -> str:
    if not (found := shutil.which("git")):
        raise HostError("this source needs git on the host", "install git")
    return found


def _env() -> dict[str, str]:
    return os.environ | {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}


def archive_commit(url: str, commit: str, target: Path) -> None:
    env = _env()
    repository = target.with_name(target.name + ".git")

    def git(*args: str) -> str | None:
        """The error, if there is one."""
        settings = ("-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "tar.umask=022")
        argv = [_program(), *settings, *patience(), f"--git-dir={repository}", *args]
        done = subprocess.run(argv, env=env, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
        return without_credentials(done.stderr.strip()) if done.returncode else None

    error = git("init", "--bare", "--quiet", f"--object-format={'sha256' if len(commit) == 64 else 'sha1'}")
    if not error:
        # A repository could otherwise name a filter of the user's configuration, or make the bytes depend on its refs.
        (repository / "info").mkdir(exist_ok=True)
        (repository / "info/attributes").write_text("* -filter -export-subst\n")
        if git("fetch", "--quiet", "--depth=1", "--", url, commit):  # not every server hands out a single commit
            error = git("fetch", "--quiet", "--", url, "+refs/*:refs/all/*")
    error = error or git("archive", "--format=tar", "--prefix=source/", f"--output={target}", commit)
    if error:
        kind = HostError if any(sign in error for sign in _NO_NETWORK) else PortError
        raise kind(f"cannot get commit {commit} of {without_credentials(url)}: {error}")
