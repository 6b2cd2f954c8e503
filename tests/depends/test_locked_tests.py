"""A lock pins what tests use, and outlasts the archive."""

import hashlib
import json
from types import SimpleNamespace

import pytest

from harness.errors import HostError
from harness.jail.archive import Archive
from harness.jail.distributions.table import DEFAULT
from harness.jail.providers.protocol import Downloaded
from harness.maintain.host.keys import make_keys
from harness.store.cache import Cache
from harness.store.needs import needs_of, remember_folders
from harness.store.records import DebianPackage
from harness.store.shared import SharedCache
from tests.support.tree import write

RECIPE = """
    spirv: {shaders: [{sources: a.comp}]}
    drivers: [swiftshader]
    tests: [{name: shaders, runner: shaders}]
"""
SHADER = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n"


def test_a_lock_pins_all_that_a_run_uses_and_a_released_one_says_what_it_does_not(tree):
    path = tree.add("demo/a", RECIPE, files={"src/a.comp": SHADER}) / "recipe.lock"
    tree.run("lock", "demo/a")
    lock = json.loads(path.read_text())
    result = tree.build("demo/a", "--locked")
    used = json.loads((result.folder / "tree/recipes/demo/a/recipe.lock").read_text())["roots"]
    assert "only:chromium-common" in used and any("vulkan-validationlayers" in request for request in used)
    assert used == {request: lock["roots"][request] for request in used} and result.port()["drift"] == []
    failure = tree.build("demo/a", "--locked", "--driver=lavapipe", code=2).port()["failure"]
    assert "does not pin what the run needs for the driver lavapipe" in failure["message"]

    gone = f"chromium-common 1.0-1 {lock['architecture']} {'0' * 64} 5 pool/main/c/gone.deb"
    path.write_text(json.dumps(lock | {"roots": lock["roots"] | {"only:chromium-common": [gone]}}))
    failure = tree.build("demo/a", "--locked", code=3).port()["failure"]
    assert "cannot download chromium-common 1.0-1" in failure["message"]
    assert "harness lock" in failure["hint"] and "HARNESS_DEBIAN_SNAPSHOT" in failure["hint"]

    of_build = {request: lines for request, lines in lock["roots"].items() if not request or "shaderc" in request}
    path.write_text(json.dumps({"format": 1, "architecture": lock["architecture"], "roots": of_build}))
    (said,) = tree.build("demo/a", "--locked").port()["drift"]
    assert said.startswith("not pinned: the tests' packages, the driver swiftshader, the validation layer")


def test_a_package_that_left_the_mirror_comes_from_the_shared_cache(tmp_path, monkeypatch):
    make_keys(tmp_path / "keys")
    monkeypatch.setenv("HARNESS_KEYS", str(tmp_path / "keys"))
    package = DebianPackage(name="gone", version="1", sha256=hashlib.sha256(b"deb").hexdigest(), path="pool/gone.deb")
    mirror = SimpleNamespace(archives=("mirror",), network_hint="", download=lambda *_: Downloaded(False, ["E: 404"]))

    def machine(name):
        cache = Cache(tmp_path / name)
        cache.shared = SharedCache(str(tmp_path / "shared"), read_only=False, notify=print)
        base = SimpleNamespace(
            cache=cache, offline=False, need_network=print, provider=lambda: mirror, distribution=DEFAULT
        )
        return cache, Archive(base)

    (cache, first), (_, second) = machine("first"), machine("second")
    with pytest.raises(HostError, match="cannot download gone 1"):
        second.packages([package], print)
    cache.obtain("debs", package.sha256, lambda folder: write(folder, {"package.deb": b"deb"}))
    first.share([package])
    assert second.packages([package], print)[0].read_bytes() == b"deb"


def test_gc_hears_of_a_projects_locks_and_runs(tmp_path):
    names = ("harness.lock", "harness@sid.lock", ".harness/logs/run/tree/recipes/project/a/recipe.lock")
    write(tmp_path / "project", {name: str(number) * 64 for number, name in enumerate(names)})
    remember_folders(cache := Cache(tmp_path / "cache"), tmp_path / "project")
    assert [needs.hashes for needs in needs_of(cache, tidy=False)] == [{digit * 64 for digit in "012"}]
