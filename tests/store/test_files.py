import os
import stat

import pytest

from harness.store.files import copy_tree, write_atomic, write_json


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("before", [0o600, 0o664, 0o755, 0o444])
def test_a_rewritten_file_keeps_its_mode(tmp_path, umask, before):
    (path := tmp_path / "recipe.yaml").write_text("old")
    path.chmod(before)
    write_atomic(path, b"new")
    assert (path.read_text(), mode(path), os.listdir(tmp_path)) == ("new", before, ["recipe.yaml"])


def test_a_new_file_follows_the_umask(tmp_path, umask):
    write_atomic(path := tmp_path / "logs/summary.md", b"new")
    assert (mode(path), mode(path.parent)) == (0o666 & ~umask, 0o777 & ~umask)


@pytest.mark.parametrize("exists", [True, False])
def test_the_users_link_stays_and_its_target_is_written(tmp_path, exists):
    (target := tmp_path / "kept/distinfo").parent.mkdir()
    if exists:
        target.write_text("old")
    (link := tmp_path / "distinfo").symlink_to("kept/distinfo")
    write_atomic(link, b"new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (link := tmp_path / "junit.xml").symlink_to(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomic(link, b"new")
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)


def test_a_record_replaces_a_link_that_was_copied_into_its_place(tmp_path):
    (target := tmp_path / "own.lock").write_text("old")
    (link := tmp_path / "recipe.lock").symlink_to(target)
    write_json(link, 1)
    assert (link.is_symlink(), link.read_text(), target.read_text()) == (False, "1\n", "old")


def test_the_folders_that_a_copy_makes_do_not_follow_the_umask(tmp_path, umask):
    (tmp_path / "source").mkdir()
    copy_tree(tmp_path / "source", copy := tmp_path / "stage/usr")
    assert (mode(copy), mode(copy.parent)) == (0o755, 0o755)
