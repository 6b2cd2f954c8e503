import json
import os
import shutil

import pytest

from harness.errors import InputError
from harness.maintain.host.keys import make_keys
from harness.store import bundle
from harness.store.cache import Cache
from harness.store.shared import SharedCache


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Makes a cache of its own that uses the shared one, with these variables and no others."""

    def make(url=tmp_path / "shared", **variables):
        for name in [name for name in os.environ if name.startswith(("HARNESS_", "AWS_"))]:
            monkeypatch.delenv(name)
        for name, value in ({"HARNESS_KEYS": tmp_path / "no keys"} | variables).items():
            monkeypatch.setenv(name, str(value))
        cache = Cache(tmp_path / f"machine-{len(list(tmp_path.glob('machine-*')))}")
        cache.said = []
        cache.shared = SharedCache(str(url), read_only=False, notify=cache.said.append)
        return cache

    return make


@pytest.fixture
def ours(tmp_path):
    return new_keys(tmp_path / "ours")


def new_keys(folder):
    make_keys(folder)
    return folder


def pointer(tmp_path, key, kind="test-results"):
    return tmp_path / "shared/v1" / kind / f"{key}.json"


def test_a_shared_cache_with_no_key_names_the_command(machine):
    with pytest.raises(InputError, match="`harness keys`"):
        machine()


def test_the_public_key_alone_reads_and_writes_nothing(machine, ours, tmp_path):
    machine(HARNESS_SIGNING_KEY=(ours / "signing.key").read_text()).save("test-results", "a", "green")
    reader = machine(HARNESS_TRUSTED_KEYS=(ours / "signing.pub").read_text(), HARNESS_SIGNING_KEY="")
    assert reader.load("test-results", "a", str) == "green"
    reader.save("test-results", "b", "green")
    assert not pointer(tmp_path, "b").exists()


def test_entries_of_a_stranger_are_misses_said_once_and_never_unpacked(machine, ours, tmp_path, monkeypatch):
    stranger = machine(HARNESS_KEYS=new_keys(tmp_path / "theirs"))
    for key in "ab":
        stranger.save("test-results", key, "planted")
    unpacked = []
    with monkeypatch.context() as patch:
        patch.setattr(bundle, "unpack", lambda *arguments: unpacked.append(arguments))
        reader = machine(HARNESS_KEYS=ours)
        assert [reader.load("test-results", key, str) for key in "ab"] == [None, None]
    assert (unpacked, ["no trusted key signed" in line for line in reader.said]) == ([], [True])
    shutil.copy(tmp_path / "theirs/signing.pub", ours / "colleague.pub")
    assert machine(HARNESS_KEYS=ours).load("test-results", "a", str) == "planted"


@pytest.mark.parametrize("change", ["key", "kind", "content"])
def test_a_signature_holds_for_one_kind_key_and_content(machine, ours, tmp_path, change):
    writer = machine(HARNESS_KEYS=ours)
    for kind, key, value in (("test-results", "a", "red"), ("test-results", "b", "green"), ("builds", "a", "green")):
        writer.save(kind, key, value)
    red = json.loads(pointer(tmp_path, "a").read_text())
    green = json.loads((pointer(tmp_path, "a", "builds") if change == "kind" else pointer(tmp_path, "b")).read_text())
    pointer(tmp_path, "a").write_text(
        json.dumps(green | {"signature": red["signature"]} if change == "content" else green)
    )
    assert machine(HARNESS_KEYS=ours).load("test-results", "a", str) is None


def test_an_unsigned_entry_is_a_miss_until_a_machine_that_has_it_signs_it(machine, ours, tmp_path):
    writer = machine(HARNESS_KEYS=ours)
    writer.save("test-results", "a", "green")
    unsigned = {"format": 1, "sha256": json.loads(pointer(tmp_path, "a").read_text())["sha256"]}
    pointer(tmp_path, "a").write_text(json.dumps(unsigned))
    assert machine(HARNESS_KEYS=ours).load("test-results", "a", str) is None
    writer.shared = machine(HARNESS_KEYS=ours).shared
    writer.find("test-results", "a")
    assert machine(HARNESS_KEYS=ours).load("test-results", "a", str) == "green"


@pytest.mark.parametrize("damage", [lambda data: data + bytes(1 << 20), lambda data: data[:-1]])
def test_content_that_is_not_what_was_signed_is_a_miss(machine, ours, tmp_path, damage):
    machine(HARNESS_KEYS=ours).save("test-results", "a", "green")
    (blob,) = tmp_path.glob("shared/v1/blobs/*")
    blob.write_bytes(damage(blob.read_bytes()))
    reader = machine(HARNESS_KEYS=ours)
    assert (reader.load("test-results", "a", str), "is damaged" in reader.said[0]) == (None, True)


@pytest.mark.parametrize(
    ("variable", "file"), [("HARNESS_TRUSTED_KEYS", "signing.key"), ("HARNESS_SIGNING_KEY", "signing.pub")]
)
def test_the_wrong_half_of_a_key_is_refused_and_not_shown(machine, ours, variable, file):
    text = (ours / file).read_text().strip()
    with pytest.raises(InputError, match=variable) as refusal:
        machine(**{variable: text})
    assert text[-20:] not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["http", "s3"])
def test_a_store_that_answers_403_for_what_it_lacks_stays_in_use(machine, ours, tmp_path, web, scheme):
    def denied(handler):
        handler.answer(b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>", 403)

    class WithHead(web.RequestHandlerClass):
        def do_HEAD(self):
            file = web.folder / self.path.lstrip("/")
            self.send_response(200 if file.exists() else 403)
            self.send_header("Content-Length", file.stat().st_size if file.exists() else 0)
            self.end_headers()

    writer = machine(HARNESS_KEYS=ours)
    for key in "ac":
        writer.save("test-results", key, key)
    web.folder, web.RequestHandlerClass = tmp_path, WithHead
    web.add("/shared/v1/test-results/b.json", denied)
    aws = {
        "ACCESS_KEY_ID": "tester",
        "SECRET_ACCESS_KEY": "made-up",
        "ENDPOINT_URL": web.url,
        "EC2_METADATA_DISABLED": "true",
    }
    url = "s3://shared" if scheme == "s3" else f"{web.url}/shared"
    reader = machine(url, HARNESS_KEYS=ours, **{f"AWS_{name}": value for name, value in aws.items()})
    assert [reader.load("test-results", key, str) for key in "abc"] == ["a", None, "c"], reader.said


def test_http_follows_the_proxy_variables(machine, ours, web):
    url = f"{web.url}/behind-the-proxy"
    reader = machine(url, HARNESS_KEYS=ours, http_proxy=web.url, no_proxy="", NO_PROXY="")
    assert reader.load("test-results", "a", str) is None
    assert [path for path, _ in web.requests] == [f"{url}/v1/test-results/a.json"]  # a proxy is asked for a whole URL


def test_a_slow_download_goes_on_while_data_comes(machine, ours, tmp_path, web, monkeypatch):
    """aiohttp's own limit on a whole request, five minutes, is made one that every request would pass."""
    import aiohttp.client

    monkeypatch.setattr(aiohttp.client, "DEFAULT_TIMEOUT", aiohttp.ClientTimeout(total=1e-6))
    machine(HARNESS_KEYS=ours).save("test-results", "a", "a")
    web.folder = tmp_path
    reader = machine(f"{web.url}/shared", HARNESS_KEYS=ours)
    assert reader.load("test-results", "a", str) == "a", reader.said
