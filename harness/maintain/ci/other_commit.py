"""A second checkout, of the commit to compare with. It is made from the first, so it needs no network and no token."""

import os
import subprocess
from pathlib import Path

from harness.errors import InputError


def check_out(folder: Path, ref: str, into: Path) -> Path:
    """Gives the folder that stands for `folder` in the new checkout."""
    top = Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
    try:
        commit = _git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").strip()
    except InputError:
        raise InputError("this clone does not have that commit; a shallow one needs the history back to it") from None
    _copy(top, commit, into)
    return into / folder.resolve().relative_to(top.resolve())


def _copy(source: Path, commit: str, into: Path) -> None:
    into.mkdir(exist_ok=True)
    _git(into, "init", "--quiet")
    _git(into, "remote", "add", "origin", str(source))
    _git(into, "fetch", "--quiet", "--depth=1", "--no-recurse-submodules", "origin", commit)
    _git(into, "checkout", "--quiet", "--detach", commit)
    for entry in _git(into, "ls-files", "--stage", "-z").split("\0"):
        facts, _, name = entry.partition("\t")
        # A submodule that the job left empty stays so.
        if facts.startswith("160000 ") and not ((source / name).is_dir() and not any((source / name).iterdir())):
            _copy(source / name, facts.split()[1], into / name)


def _git(folder: Path, *words: str) -> str:
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    done = subprocess.run(["git", "-C", folder, *words], capture_output=True, stdin=subprocess.DEVNULL, env=env)
    if done.returncode:
        raise InputError(f"git {words[0]}: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout)
