import os
import stat
from pathlib import Path

import pytest

from harness.errors import HarnessError, HostError
from harness.recipe.port import Distinfo, Port
from harness.recipe.schema import Recipe, Source
from harness.sources.assemble import assemble
from harness.sources.distfiles import fixed_name
from harness.sources.unpack import unpack
from harness.store.cache import Cache
from tests.support.servers import Web, free_port
from tests.support.sources import logins, redirect, self_signed
from tests.support.tree import tarball, write

OLD, NEW = b"o" * 1000, b"n" * 1000
LINK = '<a href="{}/files/a-1.0.tar.gz">a-1.0.tar.gz</a>'


def cut(data, **headers):
    return lambda handler: handler.answer(data[:500], length=len(data), **headers)


def ranges(data, most=1000, heeds_condition=True, **headers):
    """A server that hands out at most so many bytes of a range."""

    def answer(handler):
        condition = handler.headers["If-Range"] if heeds_condition else None
        if not handler.headers["Range"] or condition not in (None, *headers.values()):
            return handler.answer(data, **headers)
        start = int(handler.headers["Range"].removeprefix("bytes=").rstrip("-"))
        part = data[start : start + most]
        return handler.answer(part, 206, Content_Range=f"bytes {start}-{start + len(part) - 1}/{len(data)}", **headers)

    return answer


@pytest.mark.parametrize(
    "answers",
    [
        (cut(OLD, ETag='"1"'), ranges(NEW, ETag='"2"')),
        (cut(OLD, ETag='"1"'), ranges(NEW, heeds_condition=False, ETag='"2"')),
        (cut(OLD, Last_Modified="Mon"), ranges(NEW, Last_Modified="Tue")),
        (cut(OLD), ranges(NEW)),
    ],
    ids=["tag", "condition ignored", "date", "no way to tell"],
)
def test_a_file_that_changed_between_attempts_is_not_spliced(fetch, web, answers):
    assert fetch(url=web.add("/a", *answers)).read_bytes() == NEW


def test_a_part_is_not_taken_for_the_rest(fetch, web):
    assert fetch(url=web.add("/a", cut(OLD, ETag='"1"'), ranges(OLD, 100, ETag='"1"'))).read_bytes() == OLD
    assert [headers.get("Range") for _, headers in web.requests] == [None, *(f"bytes={n}00-" for n in range(5, 10))]


def test_a_download_that_gets_no_further_ends(fetch, web):
    with pytest.raises(HostError, match="the connection was cut, after 4 attempts"):
        fetch(url=web.add("/a", cut(OLD)))
    assert len(web.requests) == 4


@pytest.mark.parametrize("wait", ["0", "soon"])
def test_a_refusal_that_says_when_to_come_back_is_retried_and_is_not_the_ports_fault(fetch, web, wait):
    def later(handler):
        handler.answer(b"", 403, Retry_After=wait)

    assert fetch(url=web.add("/a", later, OLD)).read_bytes() == OLD
    with pytest.raises(HostError, match="HTTP 403"):
        fetch(url=web.add("/a", later))


def test_the_systems_certificates_are_trusted_and_no_others(fetch, tmp_path, monkeypatch):
    tls, certificate = self_signed(tmp_path, "IP:127.0.0.1")
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with Web(tls=tls) as server:
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        server.add("/a/", LINK.format("").encode())
        url = server.add("/files/a-1.0.tar.gz", OLD)
        with pytest.raises(HostError, match="CERTIFICATE_VERIFY_FAILED"):
            fetch(url=url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert fetch(url=url).read_bytes() == fetch(pypi="a").read_bytes() == OLD


def test_an_indexs_login_serves_its_links_on_the_same_server_only(fetch, private, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", private.url.replace("//", "//me:hunter2@") + "/simple")
    private.add("/simple/a/", LINK.format(private.url).encode())
    with Web() as storage:
        private.add("/files/a-1.0.tar.gz", redirect(storage.add("/a", OLD)))
        assert fetch(pypi="a").read_bytes() == OLD
    assert ["Authorization" in headers for _, headers in private.requests] == [True, True]
    assert logins(storage) == set()


def test_an_index_may_be_a_plain_folder(fetch, tmp_path, monkeypatch):
    write(tmp_path, {"simple/a/index.html": LINK.format("../.."), "files/a-1.0.tar.gz": OLD})
    monkeypatch.setenv("PIP_INDEX_URL", str(tmp_path / "simple"))
    assert fetch(pypi="a").read_bytes() == OLD


@pytest.mark.parametrize("page", [b'{"name": "a", "meta": {"api-version": "1.0"}, "files": [{"url": "a"}]}', b"{"])
def test_a_bad_page_of_an_index_is_an_error_that_names_it(fetch, private, monkeypatch, page):
    monkeypatch.setenv("PIP_INDEX_URL", private.url)
    private.add("/a/", lambda handler: handler.answer(page, Content_Type="application/vnd.pypi.simple.v1+json"))
    with pytest.raises(HostError, match=f"cannot list a: {private.url}"):
        fetch(pypi="a")


def test_no_failure_shows_a_secret(fetch, web, monkeypatch):
    closed, query = f"http://127.0.0.1:{free_port()}", "?private_token=hunter2"
    monkeypatch.setenv("HARNESS_ALLOW_SOURCES", f"{web.url} {closed}")
    monkeypatch.setenv("PIP_INDEX_URL", f"{web.url}/simple".replace("//", "//me:hunter2@"))
    web.add("/simple/a/", redirect(f"{closed}/a/{query}"))
    web.add(f"/echo{query}", lambda handler: handler.send_error(404, f"no {handler.path}"))
    web.add(f"/loop{query}", redirect(f"/loop{query}"))
    web.add(f"/odd{query}", redirect(f"http://[/{query}"))
    web.add(f"/garbled{query}", lambda handler: handler.wfile.write(handler.path.encode() + b"\r\n"))
    sources = [{"url": f"{web.url}/{name}{query}"} for name in ("echo", "loop", "odd", "garbled")]
    sources += [{"url": f"{closed}/a{query}"}, {"pypi": "a"}, {"git": f"{web.url}/a{query}", "commit": "a" * 40}]
    for source in sources:
        with pytest.raises(HarnessError) as raised:
            fetch(**source)
        assert "hunter2" not in "".join([str(raised.value), *fetch.said])


def test_a_distfile_is_not_named_after_a_secret():
    source = Source(git="https://example.org/a.git?private_token=hunter2", commit="a" * 40)
    recipe = Recipe(name="a", version="1", source=(source,))
    port = Port(origin="demo/a", tree=Path(), recipe=recipe, options={}, expect={}, distinfo=Distinfo())
    assert fixed_name(port, source) == f"a-{'a' * 40}.tar"


@pytest.mark.parametrize("umask", [0o077, 0o002])
def test_the_source_has_the_same_modes_under_any_umask(tmp_path, request, umask):
    before = os.umask(umask)
    request.addfinalizer(lambda: os.umask(before))
    write(tmp_path / "recipes/demo/a", {"a.tgz": tarball({"deep/er/file": ""}), "src/sub/file": "", "plain": ""})
    sources = (Source(path="a.tgz", into="in/to"), Source(path="src"), Source(path="plain"))
    recipe = Recipe(name="a", version="1", source=sources)
    port = Port(origin="demo/a", tree=tmp_path, recipe=recipe, options={}, expect={}, distinfo=Distinfo())
    assemble(port, {}, Cache(tmp_path / "cache"), tmp_path / "out/assembled")
    (tmp_path / "out/unpacked").mkdir(mode=0o700)
    unpack(port.folder / "a.tgz", "a.tgz", tmp_path / "out/unpacked")
    paths = [tmp_path / "out/assembled", *tmp_path.glob("out/*/**/*")]
    assert {stat.filemode(path.stat().st_mode) for path in paths} == {"drwxr-xr-x", "-rw-r--r--"}
