"""What a pull request's lock, recipe and wraps cannot reach."""

import json

import pytest

from harness.errors import InputError
from harness.jail.locks import read_lock
from harness.maintain.drafting.downloads import draft_downloads
from harness.store.cache import Cache
from tests.support.tree import write
from tests.support.upstreams import commit


def lock_of(folder, *lines):
    write(folder, {"harness.lock": json.dumps({"format": 2, "architecture": "amd64", "roots": {"a": lines}})})
    return read_lock(folder / "harness.lock")


@pytest.mark.parametrize("steps", ["%2e%2e/private/a.conda", ".%2E%2fa.conda", "..\\a.conda", "..", "..?/a", "noarch/"])
def test_a_locks_path_stays_below_its_archive(tmp_path, steps):
    assert lock_of(tmp_path, f"a 1 all {'0' * 64} 1 pool/a_1%3a2..3+b~c.deb").pins()["a"]
    with pytest.raises(InputError, match="not a lock"):
        lock_of(tmp_path, f"a/conda-forge 1 all {'0' * 64} 1 conda-forge/{steps}")


def test_a_lock_cannot_hide_one_package_behind_another_of_its_name(tmp_path):
    with pytest.raises(InputError, match="pins make twice"):
        lock_of(tmp_path, *(f"make {digit} amd64 {digit * 64} 1 pool/make.deb" for digit in "12"))


def test_no_address_leads_to_a_file_that_git_ignores(tmp_path, plain_tree):
    (project := plain_tree.path).joinpath("recipes").rmdir()
    url = (project / "secret.json").as_uri()
    wrap = f"[wrap-file]\nsource_url = {url}\nsource_filename = a.tgz\n"
    commit(project, {".gitignore": "secret.json\n", "secret.json": "hunter2", "subprojects/a.wrap": wrap})
    (tmp_path / "scratch").mkdir()
    assert "may not reach" in draft_downloads(project, Cache(tmp_path / "cache"), tmp_path / "scratch").notes[0]
    write(project, {"harness.yaml": f"name: p\nversion: 1\nsource: [{{url: '{url}', extract: false}}]\n"})
    only_this = {"HARNESS_ALLOW_SOURCES": ""}
    assert "may not reach" in plain_tree.run("makesum", env=only_this, code=2).stderr
    plain_tree.run("makesum", env={"HARNESS_ALLOW_SOURCES": url})
