import functools
import json
from pathlib import Path

import msgspec
import pytest

from harness.engines.choose import open_engine
from harness.errors import HostError
from harness.jail.base import Base, BaseRecord, base_key
from harness.jail.drivers import Driver, choose_drivers, plan_driver, provide
from harness.jail.jail import Jail
from harness.store.cache import Cache
from harness.store.files import digest, file_digest, remove_tree


def jail_in(folder, offline=False):
    cache = Cache(Path(folder))
    return Jail(Base(cache, functools.partial(open_engine, "bwrap", cache), image=None, offline=offline, notify=print))


def edit_record(folder, **changes):
    cache = Cache(Path(folder))
    record = msgspec.structs.replace(cache.load("jails", base_key(None), BaseRecord), **changes)
    cache.save("jails", base_key(None), record)
    return record


@pytest.mark.long
def test_a_base_that_was_removed_is_made_again_before_any_key_is_taken_from_it(new_cache):
    folder = new_cache(private=True)
    for kind in ("bases", "lists"):
        remove_tree(Path(folder, "v1/entries", kind))
    packages = edit_record(folder).packages
    old = edit_record(folder, packages=(msgspec.structs.replace(packages[0], version="0-old"), *packages[1:]))
    assert jail_in(folder, offline=True).resolve([]).everything == old.packages  # cached builds can still be found
    jail = jail_in(folder)
    resolved = jail.resolve([])
    assert jail.root(resolved, print).key == resolved.key
    assert "0-old" not in [package.version for package in resolved.everything]
    with pytest.raises(HostError, match="base system changed"):
        jail.root(msgspec.structs.replace(resolved.parent, key=old.key), print)
    # A run names the new system's packages, so they must outlive it.
    own = jail.base.record.packages
    assert len(jail_in(folder, offline=True).download(own, print)) == len(own) > 0


def test_lists_that_are_fetched_again_are_not_filed_under_the_old_ones_hash(new_cache):
    folder = new_cache(private=True)
    edit_record(folder, lists="of last month")
    jail = jail_in(folder)
    assert "make" in [package.name for package in jail.resolve(["make"]).packages]
    fetched = digest(sorted(map(file_digest, jail.base.lists().glob("*Release"))))
    assert jail.base.record.lists == jail_in(folder).base.record.lists == fetched


def test_a_driver_file_runs_the_library_that_was_hashed(new_cache, tmp_path):
    (library := tmp_path / "libown.so").write_text("first build")
    (tmp_path / "own.json").write_text(json.dumps({"ICD": {"library_path": "./libown.so"}}))
    driver = msgspec.structs.replace(choose_drivers([], [str(tmp_path / "own.json")])[0], install=())
    jail = jail_in(folder := new_cache())
    Path(folder, "v1/entries/drivers").unlink()  # so that an earlier run's copy is not found
    plan = plan_driver(jail, driver, jail.resolve([]))
    library.write_text("second build")
    assert (provide(jail, plan, print).mounts[0].source / "libdriver.so").read_text() == "first build"
    assert plan_driver(jail, driver, jail.resolve([])).key != plan.key


def test_last_words_with_no_line_feed_reach_the_error(new_cache):
    jail = jail_in(new_cache())
    driver = Driver(name="broken", install=("dpkg",), fill="printf 'first\\nlast words'; false")
    with pytest.raises(HostError, match="first\nlast words"):
        provide(jail, plan_driver(jail, driver, jail.resolve([])), print)


def test_an_update_keeps_the_base_systems_own_packages_for_the_runs_that_will_name_them(new_cache):
    folder = new_cache(private=True)
    packages = jail_in(folder).base.update().packages
    assert len(jail_in(folder, offline=True).download(packages, print)) == len(packages) > 0
