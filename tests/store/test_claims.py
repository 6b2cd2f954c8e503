import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.interrupt import STOP
from harness.store.cache import default_folder
from harness.store.claims import exclusive

HOLD = """import pathlib, sys
from harness.store.claims import exclusive
with exclusive(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def enter_while_interrupted(path):
    def enter():
        STOP.set(stop := threading.Event())
        stop.set()
        with exclusive(path):
            return "entered"

    with ThreadPoolExecutor() as pool:
        return pool.submit(enter).result()


def test_a_lock_keeps_threads_apart(tmp_path):
    counter = [0]

    def add(_):
        with exclusive(tmp_path / "locks/one"):
            seen = counter[0]
            time.sleep(0.002)
            counter[0] = seen + 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(20)))
    assert counter == [20]


def test_waiting_for_a_lock_can_be_interrupted_and_it_dies_with_its_process(tmp_path):
    path = tmp_path / "lock"
    with subprocess.Popen([sys.executable, "-c", HOLD, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        with pytest.raises(KeyboardInterrupt):
            enter_while_interrupted(path)
        holder.kill()
    assert enter_while_interrupted(path) == "entered"


@pytest.mark.parametrize(
    ("variable", "below"), [("HOME", ".cache/harness"), ("XDG_CACHE_HOME", "harness"), ("HARNESS_CACHE", ".")]
)
def test_the_caches_place(tmp_path, monkeypatch, variable, below):
    for name in ("HARNESS_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, "")
    monkeypatch.setenv(variable, str(tmp_path))
    assert default_folder() == tmp_path / below
