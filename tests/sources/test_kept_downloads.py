"""Downloads that have no hash in distinfo: how they are filed, shared and kept."""

import hashlib
import json

import msgspec
import pytest

from harness.errors import InputError
from harness.recipe.port import Distfile
from harness.recipe.schema import Source
from harness.recipe.tree import load_port
from harness.sources.distfiles import distfile_of, fixed_name, pin_in_recipe
from harness.sources.stored import find_distfile, keep_distfile
from harness.store.cache import Cache
from harness.store.shared import SharedCache
from tests.support.tree import write

URL, COMMIT = "https://git.example.org/a.git", "1" * 40


@pytest.fixture
def port(plain_tree):
    plain_tree.add("demo/a", f"source: [{{git: '{URL}', commit: '{COMMIT}'}}]")
    return load_port(plain_tree.path, "demo/a")


def keep(cache, file, data=b"archive"):
    with cache.scratch() as folder:
        (folder / "file").write_bytes(data)
        keep_distfile(cache, file, folder / "file")
    cache.claims.release_all()
    return file


def test_no_file_can_take_the_place_of_a_commit(port, tmp_path):
    file, cache = pin_in_recipe(port, port.recipe.source[0]), Cache(tmp_path / "cache")
    planted = msgspec.json.encode(["commit", URL, COMMIT, None, None, False])
    assert hashlib.sha256(planted).hexdigest() == file.sha256
    keep(cache, Distfile("planted", file.sha256, len(planted)), planted)
    assert find_distfile(cache, file) is None


@pytest.mark.parametrize("source", ["url: 'https://a.test/${version}/a.tgz', file: a.tgz", "github: a/a", "pypi: a"])
def test_a_recipe_that_moves_on_and_keeps_its_hash_does_not_get_the_old_file(plain_tree, tmp_path, source):
    cache, files = Cache(tmp_path / "cache"), []
    for version in "12":
        plain_tree.add("demo/a", f"name: a\nversion: {version}\nsource: [{{{source}, sha256: {'a' * 64}}}]")
        port = load_port(plain_tree.path, "demo/a")
        files.append(distfile_of(port, port.recipe.source[0]))
    keep(cache, files[0])
    assert [bool(find_distfile(cache, file)) for file in files] == [True, False]


@pytest.mark.parametrize("source", ["url: 'https://a.test/one/json.tar.xz'", "git: 'https://a.test/one/json', tag: v1"])
def test_distinfo_does_not_answer_for_a_dependency_that_has_moved(plain_tree, source):
    folder = plain_tree.add("demo/a", f"source: [{{{source}, serves: 'cmake:json'}}]")
    port = load_port(plain_tree.path, "demo/a")
    name = fixed_name(port, port.recipe.source[0])
    write(folder, {"distinfo": f"SHA256 ({name}) = {'a' * 64}\nSIZE ({name}) = 1\n"})
    port = load_port(plain_tree.path, "demo/a")
    assert distfile_of(port, port.recipe.source[0]).size == 1
    plain_tree.edit("recipes/demo/a/recipe.yaml", "/one/", "/two/")
    with pytest.raises(InputError, match="no checksum"):
        port = load_port(plain_tree.path, "demo/a")
        distfile_of(port, port.recipe.source[0])


def test_a_commit_reaches_another_machine_through_the_shared_cache(port, plain_tree, tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_KEYS", str(tmp_path / "keys"))
    plain_tree.run("keys", env={"HARNESS_KEYS": str(tmp_path / "keys")})
    said, caches = [], [Cache(tmp_path / name) for name in ("one", "other")]
    for cache in caches:
        cache.shared = SharedCache(str(tmp_path / "shared"), read_only=False, notify=said.append)
    file = keep(caches[0], pin_in_recipe(port, port.recipe.source[0]))
    assert (find_distfile(caches[1], file).read_bytes(), said) == (b"archive", [])


def test_gc_keeps_what_a_commit_a_wrap_or_a_kept_package_names(port, plain_tree):
    cache = Cache(plain_tree.cache.parent)
    commits = [keep(cache, pin_in_recipe(port, Source(git=URL, commit=digit * 40))) for digit in "1234"]
    files = [keep(cache, pin_in_recipe(port, Source(url=(URL,), sha256=digit * 64))) for digit in "567"]
    named = {
        "subprojects/a.wrap": f"[wrap-git]\n# caf\xe9\nrevision = {'2' * 40}\n".encode("latin-1"),
        "recipes/demo/a/src/subprojects/b.wrap": f"[wrap-file]\nsource_hash = {'5' * 64}\n",
        ".harness/logs/1/packages/project/a.cdx.json": json.dumps(["3" * 40, "6" * 64]),
    }
    write(plain_tree.path, named)
    plain_tree.run("gc", "--max-size=0")
    assert [bool(find_distfile(cache, file)) for file in commits] == [True, True, True, False]
    assert [bool(find_distfile(cache, file)) for file in files] == [True, True, False]
