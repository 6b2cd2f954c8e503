"""The engine none moves a job's writable folders to the fixed paths. They come back, however the harness ends."""

import errno
import itertools
import os
import signal
from pathlib import Path

import pytest

from harness.engines.none import copies
from harness.engines.protocol import Mount
from harness.store.files import tree_digest
from tests.support.tree import write


def killed(top, when=None):
    """Runs a job's placing in a process that dies within it, or at that call of the system. Says whether it died."""
    if (child := os.fork()) == 0:
        calls = itertools.count()

        def dying(call):
            return lambda *words, **keys: os.kill(os.getpid(), 9) if next(calls) == when else call(*words, **keys)

        try:
            for name in ("copy_file_range", "unlink", "rename"):
                setattr(os, name, dying(getattr(os, name)))
            mounts = [Mount(top / name, f"{top}/fixed/{name}", writable=True) for name in ("kept", "swept")]
            with copies.placed(mounts, os.getuid()):
                if when is None:
                    (top / "fixed/kept/src/a").write_text("edited")
                    os.kill(os.getpid(), 9)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


@pytest.fixture
def top(tmp_path, monkeypatch):
    """The fixed paths are on another file system than the cache, as in the project's image."""
    rename = os.rename

    def within_one(old, new):
        if ("fixed" in Path(old).parts) != ("fixed" in Path(new).parts):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        rename(old, new)

    write(tmp_path, {"kept/src/a": "old", "kept/src/b": "an earlier edit", "kept/z": "z", "swept/a": "a"})
    (tmp_path / "kept/link").symlink_to("z")
    monkeypatch.setattr(os, "rename", within_one)
    monkeypatch.setattr(os, "lchown", lambda *_: None)  # only root may
    monkeypatch.setattr(copies, "STATE", tmp_path / "state")
    return tmp_path


def test_the_next_run_brings_back_the_folders_of_one_that_was_killed(top):
    assert killed(top)
    (top / "swept").rmdir()
    with copies.exclusive_paths():
        assert sorted(os.listdir(top)) == ["kept", "state"]
    assert [path.read_text() for path in sorted(top.glob("kept/src/*"))] == ["edited", "an earlier edit"]


def test_a_kill_at_any_moment_of_the_moves_loses_nothing(top):
    before, moments = tree_digest(top / "kept"), itertools.count()
    while killed(top, next(moments)):
        with copies.exclusive_paths():
            assert tree_digest(top / "kept") == before
    assert next(moments) > 10
