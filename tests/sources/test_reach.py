"""What a recipe's address may lead to. Every file and server here is the test's own."""

import hashlib
import re
import shlex
import subprocess
import tarfile
from base64 import b64encode
from pathlib import Path

import pytest

from harness.errors import HostError, InputError, PortError
from harness.maintain.host.keys import make_keys
from harness.store.cache import Cache
from tests.support.servers import Web, free_port, running, wait_until
from tests.support.sources import logins, redirect, repository, self_signed
from tests.support.tree import STAGE_OUT, distinfo, tarball, write

ALLOW = "HARNESS_ALLOW_SOURCES"
LOGIN = "Basic " + b64encode(b"me:hunter2").decode()


def refusal(fetch, **source):
    with pytest.raises(InputError, match=ALLOW) as raised:
        fetch(**source)
    return str(raised.value)


def line_in(text):
    """The value that a message asks for."""
    return shlex.split(re.search(f"{ALLOW}=(.*)", text)[1])[0]


def hello_in(archive):
    with tarfile.open(archive) as tar:
        return tar.extractfile("source/hello").read() == b"from git\n"


def test_a_file_outside_the_tree_is_refused_alike_whether_it_exists_or_not(fetch, tmp_path, monkeypatch):
    url = (tmp_path / "my files/secret").as_uri()
    absent = refusal(fetch, url=url)
    write(tmp_path, {"my files/secret": "s", "my files/other": "o"})
    assert refusal(fetch, url=url) == absent
    monkeypatch.setenv(ALLOW, line_in(absent))
    assert fetch(url=url).read_text() == "s"
    refusal(fetch, url=(tmp_path / "my files/other").as_uri())


@pytest.mark.parametrize(
    "name", ["../secret", "%2e%2e/secret", "link", "../tree2/a", ".env", ".git/config", "a/.env", "to-env", "logs/1/a", "cache/key"]
)  # fmt: skip
def test_only_the_trees_own_files_are_inside_it(fetch, tmp_path, monkeypatch, name):
    write(tmp_path, {"secret": "s", "tree2/a": "s"})
    write(fetch.tree, dict.fromkeys((".env", ".git/config", "a/.env", "logs/1/a", "cache/key", "a/logs/b"), "s"))
    (fetch.tree / "link").symlink_to("../secret")
    (fetch.tree / "to-env").symlink_to(".env")
    monkeypatch.setenv("HARNESS_CACHE", str(fetch.tree / "cache"))
    assert fetch(url=f"{fetch.tree.as_uri()}/a/logs/b").read_text() == "s"
    refusal(fetch, url=f"{fetch.tree.as_uri()}/{name}")


@pytest.mark.parametrize("name", ["keys/signing.key", "keys/dask.yaml", "nights/1/packages/a.deb", "kept/v1/entries/a"])
def test_what_the_harness_keeps_in_the_tree_is_not_inside_it(fetch, name):
    make_keys(fetch.tree / "keys")
    Cache(fetch.tree / "kept")
    write(fetch.tree, dict.fromkeys(("nights/1/run.json", "nights/1/packages/a.deb", "kept/v1/entries/a"), "s"))
    refusal(fetch, url=f"{fetch.tree.as_uri()}/{name}")


@pytest.mark.parametrize("name", ["open/../secret", "open/%2E%2E/secret", "open/link", "open2/a"])
def test_an_allowed_folder_allows_nothing_beside_it(fetch, tmp_path, monkeypatch, name):
    write(tmp_path, {"secret": "s", "open/a": "a", "open2/a": "s"})
    (tmp_path / "open/link").symlink_to("../secret")
    monkeypatch.setenv(ALLOW, f"{tmp_path.as_uri()}/open")
    assert fetch(url=f"{tmp_path.as_uri()}/open/a").read_text() == "a"
    refusal(fetch, url=f"{tmp_path.as_uri()}/{name}")


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "2130706433", "0x7f000001", "[::ffff:127.0.0.1]", "inner.test"])
def test_a_private_server_is_never_asked_however_it_is_spelt(fetch, private, names, host):
    names["inner.test"] = ["127.0.0.1"]
    private.add("/a", b"a")
    refusal(fetch, url=f"http://{host}:{private.server_port}/a")
    assert private.requests == []


def test_the_line_in_a_refusal_allows_the_address_and_holds_no_secret(fetch, private, monkeypatch):
    url = private.add("/files/a?token=hunter2", b"a").replace("//", "//me:hunter2@")
    said = refusal(fetch, url=url)
    assert "hunter2" not in said
    monkeypatch.setenv(ALLOW, line_in(said))
    assert fetch(url=url).read_bytes() == b"a"
    for path in ("files2/a", "files/../a", "files/%2e%2e/a", "files/..%2fa", "files/..;/a", "files/%252e%252e/a"):
        refusal(fetch, url=f"{private.url}/{path}")
    assert len(private.requests) == 1


def test_an_address_that_the_user_typed_may_lead_anywhere(fetch, private, tmp_path):
    write(tmp_path, {"a": "a"})
    assert fetch(url=private.add("/a", b"a"), trusted=True).read_bytes() == b"a"
    assert fetch(url=(tmp_path / "a").as_uri(), trusted=True).read_bytes() == b"a"


def test_a_refused_mirror_is_passed_over_and_named_if_no_other_serves(fetch, private, web):
    assert fetch(url=private.add("/a", b"private"), mirrors=web.add("/a", b"a")).read_bytes() == b"a"
    assert private.url in line_in(refusal(fetch, url=f"{private.url}/a", mirrors=f"{web.url}/absent/"))
    assert private.requests == []


def test_a_redirect_cannot_leave_what_is_allowed(fetch, private, web, tmp_path):
    write(tmp_path, {"secret": "s"})
    refusal(fetch, url=web.add("/a", redirect(web.add("/b", redirect(private.add("/a", b"a"))))))
    assert private.requests == []
    with pytest.raises(PortError, match="not valid"):
        fetch(url=web.add("/a", redirect((tmp_path / "secret").as_uri())))


def test_a_public_server_is_asked_at_the_address_that_was_checked(fetch, public, private, names):
    names["upstream.test"] = ["127.0.0.2", "127.0.0.1"]
    public.add("/a", b"a")
    assert fetch(url=f"http://upstream.test:{public.server_port}/a").read_bytes() == b"a"
    assert public.requests[0][1]["Host"] == f"upstream.test:{public.server_port}"
    refusal(fetch, url=f"http://upstream.test:{private.server_port}/a")
    refusal(fetch, url=public.add("/b", redirect(private.add("/a", b"a"))))
    assert private.requests == []


def test_the_users_proxy_is_used_but_not_to_reach_a_private_address(fetch, public, private, names, monkeypatch):
    monkeypatch.setenv("http_proxy", private.url)
    names |= {"upstream.test": ["127.0.0.2"], "inner.test": ["127.0.0.1"]}
    for host in ("upstream.test", "only-the-proxy-knows.test"):
        private.add(f"http://{host}/a", b"a")
        assert fetch(url=f"http://{host}/a").read_bytes() == b"a"
    for host in ("inner.test", "127.0.0.1", "0x7f.1", "intranet", "nas.local"):
        refusal(fetch, url=f"http://{host}/a")
    assert len(private.requests) == 2


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "HARNESS_GITHUB_URL", "HARNESS_DEBIAN_MIRROR", "HARNESS_DEBIAN_SNAPSHOT"])  # fmt: skip
def test_the_users_own_mirrors_need_no_line(fetch, private, monkeypatch, variable):
    monkeypatch.setenv(variable, f"{private.url}/mirror")
    assert fetch(url=private.add("/mirror/a", b"a")).read_bytes() == b"a"
    refusal(fetch, url=private.add("/a", b"a"))


def test_a_github_source_stays_on_its_site(fetch, private, monkeypatch):
    monkeypatch.setenv("HARNESS_GITHUB_URL", f"{private.url}/hub")
    private.add("/hub/me/a/archive/1.0.tar.gz", b"a")
    assert fetch(github="me/a").read_bytes() == b"a"
    refusal(fetch, github="me/a", tag="../../../../backup")
    assert len(private.requests) == 1


def test_netrc_is_offered_only_to_an_allowed_address(fetch, public, tmp_path, monkeypatch):
    write(tmp_path, {"home/.netrc": "default login me password hunter2\n"})
    with pytest.raises(PortError, match="HTTP 401") as raised:
        fetch(url=public.add("/ours/a", 401))
    assert logins(public) == set()
    monkeypatch.setenv(ALLOW, line_in(str(raised.value)))
    fetch(url=public.add("/ours/a", redirect(public.add("/theirs/a", b"a"))))
    assert [headers.get("Authorization") for _, headers in public.requests[1:]] == [LOGIN, None]


@pytest.mark.parametrize("form", ["{}/repo", "file://{}/repo", "file://{}/tree/repo", "../repo"])
def test_a_local_repository_needs_its_line(fetch, tmp_path, monkeypatch, form):
    commit = repository(fetch.tree / "repo" if "tree" in form else tmp_path / "repo")
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setenv(ALLOW, line_in(refusal(fetch, git=form.format(tmp_path), commit=commit)))
    assert hello_in(fetch(git=form.format(tmp_path), commit=commit))


@pytest.mark.parametrize("form", ["git@forge.test:{}/repo", "ssh://git@forge.test{}/repo", "git+ssh://forge.test:22{}/repo"])  # fmt: skip
def test_ssh_is_not_started_without_its_line(fetch, tmp_path, monkeypatch, form):
    commit = repository(tmp_path / "repo")
    write(tmp_path, {"ssh": f'#!/bin/sh\ntouch {tmp_path}/started\nfor last; do :; done\nexec sh -c "$last"\n'})
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("GIT_SSH", str(tmp_path / "ssh"))
    monkeypatch.setenv(ALLOW, line_in(refusal(fetch, git=form.format(tmp_path), commit=commit)))
    refusal(fetch, git=form.format(tmp_path) + "/../other", commit=commit)
    assert not (tmp_path / "started").exists()
    assert hello_in(fetch(git=form.format(tmp_path), commit=commit))


def test_git_asks_no_private_server_directly_or_after_a_redirect(fetch, private, web, tmp_path):
    commit, private.folder = repository(tmp_path / "repo"), tmp_path
    refusal(fetch, git=f"{private.url}/repo", commit=commit)
    refusal(fetch, git=f"git://127.0.0.1:{private.server_port}/repo", commit=commit)
    refs = "/repo/info/refs?service=git-upload-pack"
    web.add(refs, redirect(private.url + refs))
    refusal(fetch, git=f"{web.url}/repo", commit=commit)
    assert private.requests == []


def test_git_follows_a_public_redirect_at_the_address_that_was_checked(fetch, public, names, tmp_path):
    commit, public.folder = repository(tmp_path / "new.git"), tmp_path
    names["upstream.localhost"] = ["127.0.0.2"]  # left to itself, git would take this name for 127.0.0.1
    public.add("/old/info/refs?service=git-upload-pack", redirect("/new.git/info/refs?service=git-upload-pack"))
    assert hello_in(fetch(git=f"http://upstream.localhost:{public.server_port}/old", commit=commit))


def test_a_public_server_is_held_to_its_certificate(fetch, public, names, tmp_path, monkeypatch):
    tls, certificate = self_signed(tmp_path, "DNS:upstream.localhost")
    names |= {"upstream.localhost": ["127.0.0.2"], "other.localhost": ["127.0.0.2"], "inner.localhost": ["127.0.0.1"]}
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    write(tmp_path, {"home/.gitconfig": "[http]\nsslCAInfo = ~/../certificate\n", "a": "a"})
    with Web("127.0.0.2", tls) as server:
        commit, server.folder, port = repository(tmp_path / "repo"), tmp_path, server.server_port
        assert fetch(url=f"https://upstream.localhost:{port}/a").read_text() == "a"
        assert hello_in(fetch(git=f"https://upstream.localhost:{port}/repo", commit=commit))
        refusal(fetch, url=f"https://inner.localhost:{port}/a")
        with pytest.raises(HostError, match="CERTIFICATE_VERIFY_FAILED"):
            fetch(url=f"https://other.localhost:{port}/a")


@pytest.mark.parametrize("named_in", ["variable", "settings"])
@pytest.mark.usefixtures("public")
def test_git_uses_the_users_proxy_but_not_to_reach_a_private_address(fetch, private, tmp_path, monkeypatch, named_in):
    commit = repository(tmp_path / "repo")
    if named_in == "variable":
        monkeypatch.setenv("http_proxy", private.url)
    else:
        write(tmp_path, {"home/.gitconfig": f"[http]\nproxy = {private.url}\n"})
    for path in filter(Path.is_file, (tmp_path / "repo").rglob("*")):
        for query in ("", "?service=git-upload-pack"):
            private.add(f"http://127.0.0.2:1/{path.relative_to(tmp_path)}{query}", path.read_bytes())
    refusal(fetch, git="http://127.0.0.1:1/repo", commit=commit)
    assert private.requests == []
    assert hello_in(fetch(git="http://127.0.0.2:1/repo", commit=commit))


def test_gits_own_protocol_reaches_a_public_server(fetch, public, names, tmp_path):
    commit, port, log = repository(tmp_path / "repo"), free_port(), tmp_path / "log"
    names["upstream.localhost"] = ["127.0.0.2"]
    programs = subprocess.run(["git", "--exec-path"], capture_output=True, text=True, check=True).stdout.strip()
    flags = ("--verbose", "--export-all", "--listen=127.0.0.2", f"--port={port}", f"--base-path={tmp_path}")
    with log.open("w") as file, running(f"{programs}/git-daemon", *flags, stderr=file):
        wait_until(log.read_text)
        assert hello_in(fetch(git=f"git://upstream.localhost:{port}/repo", commit=commit))


@pytest.mark.parametrize(
    "files",
    [
        {".netrc": "machine 127.0.0.2 login me password hunter2\n"},
        {".gitconfig": '[credential]\nhelper = "!echo username=me; echo password=hunter2; :"\n'},
        {".gitconfig": f"[http]\nextraHeader = Authorization: {LOGIN}\n"},
    ],
    ids=["netrc", "helper", "header"],
)
def test_gits_logins_are_offered_only_to_an_allowed_address(fetch, public, tmp_path, monkeypatch, files):
    commit, public.folder = repository(tmp_path / "repo"), tmp_path
    write(tmp_path / "home", files)

    def refs(handler):
        if handler.headers["Authorization"] == LOGIN:
            return handler.answer((tmp_path / "repo/info/refs").read_bytes())
        return handler.answer(b"", 401, WWW_Authenticate='Basic realm="a"')

    public.add("/repo/info/refs?service=git-upload-pack", refs)
    with pytest.raises(PortError) as raised:
        fetch(git=f"{public.url}/repo", commit=commit)
    assert logins(public) == set()
    monkeypatch.setenv(ALLOW, line_in(str(raised.value)))
    assert hello_in(fetch(git=f"{public.url}/repo", commit=commit))


@pytest.mark.parametrize("upstream", ["http://upstream.localhost/", "git://upstream.localhost/", "git://127.0.0.2:1/"])
@pytest.mark.usefixtures("public")
def test_a_failure_names_the_line_that_brings_back_gits_own_mirror(fetch, tmp_path, monkeypatch, upstream):
    commit = repository(tmp_path / "repo")
    write(tmp_path, {"home/.gitconfig": f'[url "{tmp_path}/"]\ninsteadOf = {upstream}\n'})
    with pytest.raises(HostError, match=ALLOW) as raised:
        fetch(git=f"{upstream}repo", commit=commit)
    monkeypatch.setenv(ALLOW, line_in(str(raised.value)))
    assert hello_in(fetch(git=f"{upstream}repo", commit=commit))


def test_a_login_that_a_redirects_target_needs_is_named_by_its_line(fetch, public, web, tmp_path, monkeypatch):
    write(tmp_path, {"home/.netrc": "machine 127.0.0.2 login me password hunter2\n"})

    def guarded(handler):
        return handler.answer(b"a") if handler.headers["Authorization"] == LOGIN else handler.answer(b"", 401)

    url = web.add("/a", redirect(public.add("/store/a", guarded)))
    with pytest.raises(PortError, match=ALLOW) as raised:
        fetch(url=url)
    monkeypatch.setenv(ALLOW, f"{web.url} {line_in(str(raised.value))}")
    assert fetch(url=url).read_bytes() == b"a"


@pytest.mark.parametrize(("status", "kind"), [(404, PortError), (408, HostError), (503, HostError)])
def test_whose_fault_a_failed_clone_is_follows_from_the_servers_answer(fetch, web, status, kind):
    web.add("/a/info/refs?service=git-upload-pack", status)
    with pytest.raises(kind):
        fetch(git=f"{web.url}/a", commit="a" * 40)


def test_a_missing_commit_is_the_ports_fault_whatever_the_address_says(fetch, tmp_path, monkeypatch):
    repository(tmp_path / "repo")
    monkeypatch.setenv(ALLOW, str(tmp_path))
    for name in ("repo", "timed out"):
        with pytest.raises(PortError):
            fetch(git=str(tmp_path / name), commit="a" * 40)


def test_no_command_tells_anything_of_a_refused_file(tree, tmp_path):
    data = tarball({"out": "secret"})
    write(tmp_path, {"private/a-1.0.tgz": data, "private/a-7.7.tgz": data})
    source = f"source: {{url: '{tmp_path.as_uri()}/private/a-${{version}}.tgz'}}"
    folder = tree.add("demo/a", source, STAGE_OUT, files={"distinfo": distinfo("a-1.0.tgz", b"a guess")})
    for command in ("build", "makesum", "outdated"):
        said = tree.run(command, "demo/a", code=2).text
        assert f"{ALLOW}={tmp_path.as_uri()}/private" in said
        assert hashlib.sha256(data).hexdigest() not in said
        assert "-> 7.7" not in said
    assert (folder / "distinfo").read_text() == distinfo("a-1.0.tgz", b"a guess")


def test_a_strangers_package_cannot_name_the_users_files(tree, new_cache, tmp_path):
    data = tarball({"out": "secret"})
    write(tmp_path, {"private/a.tgz": data})
    source = f"source: {{url: '{tmp_path.as_uri()}/private/a.tgz'}}"
    tree.add("demo/a", source, STAGE_OUT, files={"distinfo": distinfo("a.tgz", data)})
    package = tree.build("demo/a", env={ALLOW: f"{tmp_path.as_uri()}/private"}).package()
    assert f"{ALLOW}=" in tree.run("reproduce", package, code=2, env={"HARNESS_CACHE": new_cache()}).text


def test_a_build_takes_a_file_of_the_tree(tree):
    data = tarball({"out": "ours"})
    write(tree.path, {"distfiles/a.tgz": data})
    source = f"source: {{url: '{tree.path.as_uri()}/distfiles/a.tgz'}}"
    tree.add("demo/a", source, STAGE_OUT, files={"distinfo": distinfo("a.tgz", data)})
    assert tree.build("demo/a", "--offline").installed("share/a/out") == "ours"
