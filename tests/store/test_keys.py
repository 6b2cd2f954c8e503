import os
import stat
import subprocess

import dask.config
import distributed
import pytest
import yaml

from harness.errors import InputError
from harness.maintain.host.keys import make_keys
from harness.runs.schedule.cluster import connect
from harness.runs.schedule.tls import security_for
from tests.support.tree import write


@pytest.fixture
def keys(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_KEYS", str(tmp_path / "keys"))
    monkeypatch.delenv("HARNESS_CLUSTER_KEYS", raising=False)
    return tmp_path / "keys"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_one_command_makes_private_keys_and_never_replaces_them(plain_tree, tmp_path):
    plain_tree.env["XDG_CONFIG_HOME"] = str(tmp_path / "config")
    first = plain_tree.run("keys", umask=0)
    made = contents(folder := tmp_path / "config/harness/keys")
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert f"HARNESS_TRUSTED_KEYS={made['signing.pub']}" in first.stdout
    assert f"DASK_CONFIG={folder}/dask.yaml dask scheduler" in first.stdout
    assert made["signing.key"].strip() not in first.text
    (folder / "signing.pub").unlink()
    again = plain_tree.run("keys", "--json").json
    assert (again["made"], again["kept"], contents(folder)) == (["signing.pub"], ["signing.key", "dask.yaml"], made)
    assert f"export HARNESS_KEYS={tmp_path}/other" in plain_tree.run("keys", tmp_path / "other").stdout


def test_a_public_key_gets_no_secret_that_does_not_match_it(keys):
    make_keys(keys)
    (keys / "signing.key").unlink()
    with pytest.raises(InputError, match=r"without its signing\.key"):
        make_keys(keys)
    assert not (keys / "signing.key").exists()


@pytest.mark.parametrize(
    "address",
    ["tcp://192.0.2.1:8786", "192.0.2.1:8786", "ws://scheduler.invalid:80", "tcp://0.0.0.0:1", "tcp://:1", "tcp://[2001:db8::1]:1", "tcp://127.0.0.1.invalid:1", "tls://tcp://192.0.2.1:1"],
)  # fmt: skip
def test_an_open_address_off_loopback_is_refused_before_any_contact(address, monkeypatch):
    monkeypatch.setattr(distributed, "Client", lambda *_, **__: pytest.fail("it was contacted"))
    with pytest.raises(InputError, match="`harness keys`"), connect(address, None):
        pass


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:8786", "localhost:8786", "tcp://[::1]:8786"])
def test_loopback_needs_no_keys(keys, address):
    assert security_for(address) is None


def test_tls_without_keys_names_the_command(keys):
    with pytest.raises(InputError, match="`harness keys`"):
        security_for("tls://127.0.0.1:8786")


def test_damaged_keys_are_named_and_not_shown(keys, monkeypatch):
    monkeypatch.setenv("HARNESS_CLUSTER_KEYS", "distributed: {s3cr3t")
    with pytest.raises(InputError, match="HARNESS_CLUSTER_KEYS") as refusal:
        security_for("tls://127.0.0.1:8786")
    assert "s3cr3t" not in str(refusal.value)


def test_a_scheduler_admits_its_own_keys_from_any_place_and_no_others(keys, tmp_path, monkeypatch):
    def reaches(address):
        with distributed.Client(address, security=security_for(address), timeout=60, set_as_default=False) as client:
            return client.scheduler_info()["address"] == address

    make_keys(keys)
    make_keys(theirs := tmp_path / "theirs")
    text = (theirs / "dask.yaml").read_text()
    tls = dask.config.merge(dask.config.get("distributed.comm.tls"), yaml.safe_load(text)["distributed"]["comm"]["tls"])
    with dask.config.set({"distributed.comm.tls": tls}):
        security = distributed.Security(require_encryption=True)
    options = {"host": "127.0.0.1", "protocol": "tls", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=0, security=security, **options) as cluster:
        with pytest.raises(OSError, match="TLS"):
            reaches(cluster.scheduler_address)
        with dask.config.set({"distributed.comm.tls": tls}):  # a user's own, beside the keys of the shared cache
            assert reaches(cluster.scheduler_address)
        monkeypatch.setitem(os.environ, "HARNESS_CLUSTER_KEYS", text)
        assert reaches(cluster.scheduler_address)


@pytest.mark.parametrize("ignored", [None, "build"])
def test_git_sees_no_secret_that_is_made_in_a_folder_of_a_checkout(tmp_path, ignored):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    write(tmp_path, {"ci/own": "", "ci/build": "", **({"ci/.gitignore": ignored} if ignored else {})})
    make_keys(tmp_path / "ci")
    seen = subprocess.run(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path / "ci", capture_output=True)
    assert {*seen.stdout.decode().split()} == {".gitignore", "own", "signing.pub", "build"} - {ignored}
