import fcntl
import os

import pytest

from harness.store import gc, trash
from harness.store.cache import Cache
from tests.support.servers import wait_until
from tests.support.tree import write


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(trash, "MANY", 3)
    return Cache(tmp_path / "my cäche")


def fill(folder, outside):
    write(folder, {f"closed/{number}": "x" for number in range(5)})
    write(outside, {"kept": "x"})
    (folder / "link").symlink_to(outside)
    (folder / "closed").chmod(0o500)


def test_a_large_scratch_folder_is_gone_at_once_and_freed_later(cache, tmp_path):
    with cache.scratch() as folder:
        fill(folder, tmp_path / "outside")
    assert os.listdir(cache.top / "scratch") == []
    wait_until(lambda: not os.listdir(cache.top / trash.FOLDER))
    assert (tmp_path / "outside/kept").exists()


def test_a_small_one_is_removed_by_the_run_itself(cache):
    with cache.scratch() as folder:
        write(folder, {"a": "x"})
    assert (folder.exists(), (cache.top / trash.FOLDER).exists()) == (False, False)


def test_the_next_run_takes_over_only_from_a_remover_that_has_died(cache, tmp_path):
    for name in ("live", "dead"):
        fill(cache.top / trash.FOLDER / name, tmp_path / "outside")
    held = os.open(cache.top / trash.FOLDER / "live", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    cache.sweep()
    wait_until(lambda: "dead" not in os.listdir(cache.top / trash.FOLDER))
    assert len(os.listdir(cache.top / trash.FOLDER / "live/closed")) == 5
    gc.collect(cache, 0)
    os.close(held)
    assert os.listdir(cache.top / trash.FOLDER) == []
