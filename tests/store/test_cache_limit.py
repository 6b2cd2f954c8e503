import os
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from harness.api.running import kit_of_run
from harness.errors import InputError
from harness.jail.base import BaseRecord, base_key
from harness.jail.providers.apt.commands import state_of
from harness.runs.environment import Environment
from harness.runs.jails import open_jail
from harness.store import gc
from harness.store.cache import ENTRY, Cache
from harness.store.files import digest
from harness.store.needs import remember_folders
from harness.store.sizes import cache_limit
from tests.store.test_gc import lock, package
from tests.support.tree import write

MIB = 1 << 20


class Machine:
    def __init__(self, folder):
        self.environment, self.said = Environment(cache=folder), []
        self.top = folder / "v1"

    @contextmanager
    def run(self, **more):
        with closing(open_jail(self.environment, self.said.append, **more)) as jail:
            yield jail.cache

    def earlier(self, kind, *keys):
        """Entries of 1 MiB, each used later than the one before, by runs that shrank nothing."""
        with self.run(may_install=False) as cache:
            for key in keys:
                age = len(list(self.top.glob("entries/*/*")))
                os.utime(add(cache, kind, key).parent / ENTRY, (age + 1, age + 1))

    def left(self, kind):
        return sorted(path.name for path in self.top.glob(f"entries/{kind}/*"))


def add(cache, kind, key):
    return cache.obtain(kind, key, lambda folder: (folder / "data").write_bytes(os.urandom(MIB)))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE_SIZE", "3.5M")
    return Machine(tmp_path / "cache")


def test_a_run_that_passes_the_limit_removes_the_longest_unused(machine):
    machine.earlier("builds", "a", "b", "c")
    with machine.run():
        pass
    assert (machine.left("builds"), machine.said) == (["a", "b", "c"], [])
    with machine.run() as cache:
        add(cache, "builds", "d")
    assert machine.left("builds") == ["b", "c", "d"]
    assert "HARNESS_CACHE_SIZE" in machine.said[0]


def test_all_that_the_run_used_stays_whatever_the_limit(machine, monkeypatch):
    machine.earlier("builds", "used", "unused")
    with machine.run() as cache:
        cache.save("test-results", "read", 1)
        cache.save("test-results", "unread", 1)
    monkeypatch.setenv("HARNESS_CACHE_SIZE", "1K")
    with machine.run() as cache:
        assert cache.find("builds", "used")
        assert cache.load("test-results", "read", int) == 1
        cache.save("test-results", "written", 1)
    assert (machine.left("builds"), machine.left("test-results")) == (["used"], ["read", "written"])
    assert "in use or needed" in machine.said[-1]


def test_what_another_process_uses_stays(machine, monkeypatch):
    machine.earlier("builds", "theirs", "unused")
    monkeypatch.setenv("HARNESS_CACHE_SIZE", "1K")
    code = (
        "from harness.store.cache import *; import sys; cache = Cache(Path(sys.argv[1]));"
        "cache.find('builds', 'theirs'); cache.save('resolutions', 'theirs', 1); print(flush=True); input()"
    )
    argv = [sys.executable, "-c", code, machine.environment.cache]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with machine.run():
            pass
        other.communicate(b"\n")
    assert (machine.left("builds"), machine.left("resolutions")) == (["theirs"], ["theirs"])


def test_locks_kept_runs_edits_and_the_current_system_stay(machine, monkeypatch, tmp_path):
    locked, of_run, unneeded = map(digest, ("locked", "of a run", "unneeded"))
    machine.earlier("debs", locked, of_run, unneeded)
    machine.earlier("bases", "current", "replaced")
    lock(tmp_path / "tree", locked)
    lock(tmp_path / "tree/logs/night/tree", of_run)
    with machine.run(may_install=False) as cache:
        remember_folders(cache, tmp_path / "tree")
        write(edits := cache.mutable(gc.PRECIOUS, "port"), {"a.c": "edited"})
        old, new = (cache.obtain("lists", k, lambda f, k=k: write(f, {"InRelease": k})) for k in ("old", "new"))
        packages = (package(digest("dpkg"), "dpkg"),)
        record = BaseRecord(name="b", image=None, key="current", updated="", packages=packages, lists=state_of(new))
        cache.save("jails", base_key(None), record)
    monkeypatch.setenv("HARNESS_CACHE_SIZE", "1K")
    with machine.run():
        pass
    assert machine.left("debs") == sorted((locked, of_run))
    assert (machine.left("bases"), machine.left("jails")) == (["current"], [base_key(None)])
    assert (old.exists(), new.exists(), (edits / "a.c").exists()) == (False, True, True)


def test_a_lock_that_cannot_be_read_spares_every_download_and_fails_nothing(machine, tmp_path):
    machine.earlier("debs", "a", "b")
    machine.earlier("builds", "a", "b")
    write(tmp_path / "tree", {"recipes/demo/a/recipe.lock": b"\xff"})
    with machine.run() as cache:
        remember_folders(cache, tmp_path / "tree")
    assert (machine.left("debs"), machine.left("builds")) == (["a", "b"], ["b"])
    assert "recipe.lock" in machine.said[0]


def test_a_fault_while_shrinking_is_only_a_remark(machine, monkeypatch):
    machine.earlier("builds", *"abcd")

    def refuse(*_):
        raise PermissionError(13, "Permission denied", "entry")

    monkeypatch.setattr(gc, "remove", refuse)
    with machine.run() as cache:
        add(cache, "builds", "e")
    assert "Permission denied" in machine.said[0]
    assert not Cache(machine.environment.cache).is_alive(cache.session)


@pytest.mark.parametrize("limit", ["1K", "1G"], ids=["over", "under"])
def test_a_run_that_adds_nothing_makes_no_survey(machine, monkeypatch, limit):
    monkeypatch.setenv("HARNESS_CACHE_SIZE", limit)
    with machine.run() as cache:
        add(cache, "builds", "a")
    monkeypatch.setattr(gc, "items", lambda _: pytest.fail("a survey"))
    with machine.run() as cache:
        assert cache.find("builds", "a")


def test_a_damaged_account_is_made_anew(machine):
    machine.earlier("builds", *"abcd")
    (machine.top / "usage").write_bytes(b'["surveyed", 0, ""]\n["add')
    with machine.run():
        pass
    assert machine.left("builds") == ["b", "c", "d"]


def test_harness_run_counts_what_a_driver_wrote(machine):
    machine.earlier("builds", "a", "b")
    for name in "xy":
        assert machine.left("builds") == ["a", "b"]
        with kit_of_run(machine.environment, machine.said.append) as kit:
            write(kit.cache.mutable("mesa", "run"), {f"deep/{name}": os.urandom(MIB)})
    assert machine.left("builds") == ["b"]


def test_an_interrupted_or_unlimited_run_removes_nothing(machine, monkeypatch):
    machine.earlier("builds", *"abcd")
    with pytest.raises(KeyboardInterrupt), machine.run():
        raise KeyboardInterrupt
    monkeypatch.setenv("HARNESS_CACHE_SIZE", "Unlimited")
    with machine.run():
        pass
    assert machine.left("builds") == list("abcd")


@pytest.mark.parametrize("text", ["20", "0", "-1G", "lots", "1.G", "9" * 400 + "G"])
def test_a_limit_that_is_no_size_is_refused(monkeypatch, text):
    monkeypatch.setenv("HARNESS_CACHE_SIZE", text)
    with pytest.raises(InputError, match="HARNESS_CACHE_SIZE"):
        cache_limit()


def test_a_bad_limit_stops_a_build_before_it_starts(plain_tree):
    plain_tree.add("demo/a", "build: {script: 'true'}")
    assert "500M" in plain_tree.run("build", "demo/a", env={"HARNESS_CACHE_SIZE": "20"}, code=2).stderr
    assert not (plain_tree.path / "logs").exists()


def test_gc_shrinks_to_the_same_limit(plain_tree):
    machine = Machine(plain_tree.cache.parent)
    machine.earlier("builds", *"abc")
    plain_tree.run("gc", env={"HARNESS_CACHE_SIZE": "2M"})
    assert machine.left("builds") == ["b", "c"]
    assert "--max-size" in plain_tree.run("gc", env={"HARNESS_CACHE_SIZE": "unlimited"}, code=2).stderr


@pytest.mark.long
def test_builds_keep_the_cache_within_its_limit(tree, new_cache):
    tree.env |= {"HARNESS_CACHE": new_cache(private=True), "HARNESS_CACHE_SIZE": "1M"}
    for name in "ab":
        tree.add(
            f"demo/{name}",
            f"stage: {{script: 'echo {name} > \"$DESTDIR$PREFIX/{name}\"', pre: 'mkdir -p \"$DESTDIR$PREFIX\"'}}",
        )
        last = tree.build(f"demo/{name}")
    assert [path.name for path in tree.cache.glob("entries/builds/*")] == [last.port()["key"]]
    assert tree.build("demo/b", "--offline").port()["status"] == "cached"
