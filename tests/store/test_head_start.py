import hashlib
import lzma
import os
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from harness import Workspace
from harness.engines.protocol import Root
from harness.errors import HostError
from harness.jail.archive import Archive
from harness.jail.base import Base
from harness.jail.head_start import Expected, decompress, head_start_of
from harness.jail.providers.apt.commands import Apt
from harness.runs.expected import expected_packages
from harness.store.cache import Cache
from harness.store.records import DebianPackage
from tests.support.servers import wait_until
from tests.support.tree import write


def deb(folder, name, compression="xz"):
    control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n"
    write(folder / name, {"DEBIAN/control": control, "usr/large": os.urandom(1001) * 9000})
    (folder / name / "DEBIAN").chmod(0o755)
    file = folder / f"{name}_1_all.deb"
    subprocess.run(["dpkg-deb", f"-Z{compression}", "-z1", "-b", folder / name, file], check=True, capture_output=True)
    return file


def parts(file):
    return [subprocess.check_output(["dpkg-deb", flag, file]) for flag in ("--ctrl-tarfile", "--fsys-tarfile")]


def test_a_decompressed_package_is_the_same_to_dpkg(tmp_path):
    file = deb(tmp_path, "aa")
    assert decompress(file, plain := tmp_path / "plain.deb", threading.Event())
    assert parts(plain) == parts(file)
    assert (tmp_path / "aa/usr/large").read_bytes() in plain.read_bytes()


@pytest.mark.parametrize("fault", ["gzip", "cut short", "no package", "only the start", "two streams"])
def test_any_other_file_gets_no_stand_in(tmp_path, fault):
    file = deb(tmp_path, "aa", "gzip" if fault == "gzip" else "xz")
    data, more = file.read_bytes(), lzma.compress(b"more")
    at = data.index(b"data.tar") + 48
    longer = data[:at] + b"%-10d" % (int(data[at : at + 10]) + len(more)) + data[at + 10 :] + more
    spoilt = {"cut short": data[:-40], "no package": b"<html>", "only the start": data[:8], "two streams": longer}
    file.write_bytes(spoilt.get(fault, data))
    made = False
    with suppress(ValueError):
        made = decompress(file, tmp_path / "plain.deb", threading.Event())
    assert not made


class Ahead:
    def __init__(self, *files):
        self.files = files

    @contextmanager
    def fetching_ahead(self, installed, alone, folder):
        yield lambda: [(folder / file.name).write_bytes(file.read_bytes()) for file in self.files]


def test_only_a_download_with_the_wanted_hash_is_used_and_the_rest_is_dropped(tmp_path):
    wanted, unwanted, cache = deb(tmp_path, "aa"), deb(tmp_path, "bb"), Cache(tmp_path / "cache")
    expected = Expected(frozenset({"aa", "bb"}), spare_jobs=1)
    with head_start_of(cache).meanwhile(cache, Ahead(wanted, unwanted), expected):
        wait_until(lambda: len(head_start_of(cache)._plain) == 2)
    sha256 = hashlib.sha256(wanted.read_bytes()).hexdigest()
    archive = Archive(Base(cache, None, image=None, offline=True, notify=print))
    (file,) = archive.packages([DebianPackage(name="aa", version="1", architecture="all", sha256=sha256)], print)
    assert file.read_bytes() == wanted.read_bytes()
    with pytest.raises(HostError, match="bb 1"):
        archive.packages([DebianPackage(name="bb", version="1", architecture="all", sha256="0" * 64)], print)
    with cache.scratch() as folder:
        Apt(None, cache, Root("", ()), None, "mirror").installation(Root("", ()), [file], folder)
        assert parts(folder / "0.deb") == parts(wanted)
        assert (folder / "0.deb").stat().st_size > 9_000_000 > wanted.stat().st_size
    cache.claims.release_all()
    assert (os.listdir(cache.top / "scratch"), os.listdir(cache.top / "entries/debs")) == ([], [sha256])


def test_the_guess_follows_the_recipes_and_the_flags(plain_tree):
    plain_tree.add("demo/lib", "depends: {build: [make], test: [bc]}", "tests: [{name: t, script: bc, vulkan: none}]")
    tests = "tests: [{name: t, script: 'true', vulkan: required}]"
    plain_tree.add("demo/app", "depends: {build: [g++, demo/lib], run: [jq]}", tests)
    space = Workspace(plain_tree.path, cache_folder=plain_tree.cache.parent)

    def guess(**given):
        return expected_packages(space.request("demo/app", {"jobs": 3, **given}), space.open_jail())

    assert guess(until="package") == Expected(frozenset({"g++", "make"}), spare_jobs=2)
    assert {"jq", "mesa-vulkan-drivers", "vulkan-validationlayers", "gcc"} <= guess().installed
    assert ("bc" in guess().installed, guess().alone) == (False, {"chromium-common"})
    assert not [name for name in guess(drivers=["lavapipe-next"]).installed if "mesa" in name]
