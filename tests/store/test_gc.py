import shutil

import pytest

from harness.jail.base import BaseRecord, base_key
from harness.jail.locks import Lock
from harness.store.cache import Cache
from harness.store.files import digest, write_json
from harness.store.needs import remember_folders
from harness.store.records import DebianPackage
from tests.support.tree import write


@pytest.fixture
def cache(plain_tree):
    return Cache(plain_tree.cache.parent)


def stored(cache, kind, name):
    cache.save(kind, digest(name), name)
    return digest(name)


def package(sha256, name="make"):
    return DebianPackage(name=name, version="1", architecture="amd64", sha256=sha256, size=1, path="pool/m.deb")


def lock(tree, *hashes):
    write_json(tree / "recipes/demo/a/recipe.lock", Lock.of("amd64", {"make": tuple(map(package, hashes))}))


def left(cache, kind):
    return {cache.peek(kind, path.name, str) for path in cache.top.glob(f"entries/{kind}/*")}


def test_gc_keeps_what_the_trees_locks_and_runs_need(plain_tree, cache):
    tree = plain_tree.path
    lock(tree, stored(cache, "debs", "locked"))
    lock(tree / "logs/night/tree", stored(cache, "debs", "of a run"))
    lock(tree / "logs/night/last-good/demo___a/tree", stored(cache, "debs", "of the last good night"))
    write(
        tree,
        {"logs/night/tree/recipes/demo/a/distinfo": f"SHA256 (a.tgz) = {stored(cache, 'distfiles', 'old').upper()}\n"},
    )
    for kind in ("debs", "distfiles", "builds"):
        stored(cache, kind, "unneeded")
    result = plain_tree.run("gc", "--max-size=0", "--json")
    assert left(cache, "debs") == {"locked", "of a run", "of the last good night"}
    assert (left(cache, "distfiles"), left(cache, "builds")) == ({"old"}, set())
    assert (result.json["needed"], result.json["needed_by"]) == (result.json["after"], [str(tree)])
    assert str(tree) in result.stderr
    shutil.rmtree(tree / "logs/night")
    plain_tree.run("gc", "--max-size=0")
    assert (left(cache, "debs"), left(cache, "distfiles")) == ({"locked"}, set())


def test_gc_knows_every_folder_that_used_the_cache_for_as_long_as_it_exists(plain_tree, cache, tmp_path):
    lock(other := tmp_path / "other \udcff tree", stored(cache, "debs", "of another tree"))
    lock(tmp_path / "nights/1/tree", stored(cache, "debs", "of other logs"))
    remember_folders(cache, other, tmp_path / "nights")
    plain_tree.run("gc", "--max-size=0", "--json", cwd="/")
    assert left(cache, "debs") == {"of another tree", "of other logs"}
    shutil.rmtree(other)
    plain_tree.run("gc", "--max-size=0", cwd="/")
    assert left(cache, "debs") == {"of other logs"}


def test_both_sides_of_a_lock_in_conflict_are_kept(plain_tree, cache):
    sides = [f'"make 1 amd64 {stored(cache, "debs", side)} 1 pool/m.deb"' for side in ("ours", "theirs")]
    write(plain_tree.path, {"recipes/demo/a/recipe.lock": "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> b\n".format(*sides)})
    plain_tree.run("gc", "--max-size=0")
    assert left(cache, "debs") == {"ours", "theirs"}


def test_a_lock_that_cannot_be_read_stops_gc(plain_tree, cache):
    stored(cache, "debs", "perhaps locked")
    write(plain_tree.path, {"recipes/demo/a/recipe.lock": b"\xff"})
    assert "recipe.lock" in plain_tree.run("gc", "--max-size=0", code=2).stderr
    assert left(cache, "debs") == {"perhaps locked"}


def test_makesum_makes_its_tree_known(plain_tree, cache, web):
    plain_tree.add("demo/a", f"source: {{url: '{web.add('/a.tgz', b'a')}'}}")
    plain_tree.run("makesum", "demo/a")
    assert "distfiles" in plain_tree.run("gc", "--max-size=0", "--json", cwd="/").json["kept"]


@pytest.mark.parametrize("place", ["", "logs/night/tree"], ids=["tree", "run"])
@pytest.mark.parametrize("own_copy", [False, True])
def test_the_base_system_stays_while_it_alone_has_a_locked_package(plain_tree, cache, own_copy, place):
    dpkg = package(stored(cache, "debs", "dpkg") if own_copy else digest("dpkg"), "dpkg")
    record = BaseRecord(
        name="base", image=None, key=stored(cache, "bases", "base"), updated="", packages=(dpkg,), lists=""
    )
    cache.save("jails", base_key(None), record)
    lock(plain_tree.path / place, dpkg.sha256)
    kept = plain_tree.run("gc", "--max-size=0", "--json").json["kept"]
    assert set(kept) == ({"debs"} if own_copy else {"bases", "jails"})
