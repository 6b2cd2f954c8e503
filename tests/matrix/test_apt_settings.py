"""What is taken from the host's apt, with real apt on settings in a folder. And how dpkg sorts our versions."""

import base64
import http.server
import itertools
import platform
import subprocess
import threading

import pytest

from harness.errors import HostError
from harness.inputs.debian_version import debian_version
from harness.jail.distributions.table import DEFAULT
from harness.jail.providers.apt.settings import host_settings
from tests.support.tree import write

DEBIAN_KEY = "/usr/share/keyrings/debian-archive-keyring.gpg"
VENDOR = "deb [signed-by=/etc/apt/keyrings/tool.gpg] http://vendor.test/tool/debian bookworm main\n"
UBUNTU = "Types: deb\nURIs: http://ubuntu.test/ubuntu\nSuites: noble\nComponents: main\n"


def stanza(url, key=DEBIAN_KEY):
    return f"Types: deb\n# a remark\nURIs: {url}\nSuites: trixie trixie-updates\nComponents: main\nSigned-By: {key}\n"


@pytest.fixture
def host(tmp_path, monkeypatch):
    def settings(system, files):
        write(tmp_path / "etc", {"apt.conf.d/empty": "", **files})
        (tmp_path / "lists/partial").mkdir(parents=True)
        (tmp_path / "apt.conf").write_text(
            f'Dir::Etc "{tmp_path}/etc"; Dir::State::Lists "{tmp_path}/lists"; Dir::Cache "{tmp_path}";'
        )
        monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
        monkeypatch.delenv("HARNESS_DEBIAN_MIRROR", raising=False)
        monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": system})
        host_settings.cache_clear()
        return host_settings()

    yield settings
    host_settings.cache_clear()


@pytest.mark.parametrize(
    ("system", "files", "mirror"),
    [
        ("ubuntu", {"sources.list.d/ubuntu.sources": UBUNTU, "sources.list.d/a.list": VENDOR}, None),
        ("ubuntu", {"sources.list": "deb http://vendor.test/debian stable main\n"}, None),
        ("debian", {"sources.list.d/a.list": "deb http://vendor.test/debian trixie main\n"}, None),
        ("debian", {"sources.list": f"# first\n{VENDOR}deb http://near.test/d trixie main\n"}, "http://near.test/d/"),
        (
            "debian",
            {
                "sources.list.d/x.sources": f"# top\n\n{stanza('http://v.test/debian', '/k')}\n\n{stanza('http://d.test/d')}"
            },
            "http://d.test/d/",
        ),
    ],
)
def test_a_vendors_source_is_not_taken_for_debians_mirror(host, system, files, mirror):
    assert host(system, files).mirror == mirror


def test_a_list_of_mirrors_is_read_with_its_comments_and_priorities(host, tmp_path):
    listed = "# was http://old.test/debian\nhttp://last.test/d\nhttp://nine.test/d\tpriority:9\n"
    listed += "http://part.test/d\tpriority:0 type:index\nhttp://one.test/d\tpriority:1\n"
    files = {"mirrors": listed, "sources.list.d/debian.sources": stanza(f"mirror+file://{tmp_path}/etc/mirrors")}
    assert host("debian", files).mirror == "http://one.test/d"


@pytest.mark.parametrize("file", ["auth.conf", "auth.conf.d/mirror.conf"])
def test_a_login_reaches_mmdebstrap_and_the_jails_apt(host, tmp_path, file):
    logins = []

    class Private(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            logins.append(self.headers["Authorization"])
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Private) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/debian"
        files = {file: f"machine {url} login me password secret\n", "sources.list.d/debian.sources": stanza(url)}
        settings = host("debian", files)
        with pytest.raises(HostError, match="mmdebstrap failed"):
            DEFAULT.bootstrap(tmp_path / "base.tar")
        server.shutdown()
    assert set(logins) == {f"Basic {base64.b64encode(b'me:secret').decode()}"}
    assert [mount.source for mount in settings.mounts() if "auth.conf.d" in mount.target] == [tmp_path / "etc" / file]


def test_dpkg_puts_a_pre_release_before_its_release():
    rising = [
        "0.9",
        "1.0.dev1",
        "1.0a1",
        "1.0-beta2",
        "1.0~rc1",
        "1.0RC2",
        "1.0-rc10",
        "1.0",
        "1.0a",
        "1.0.post1",
        "1.0.1",
    ]
    for older, newer in itertools.pairwise(map(debian_version, rising)):
        assert subprocess.run(["dpkg", "--compare-versions", older, "lt", newer]).returncode == 0, (older, newer)
    for version in ("1.1.1a", "2025.1~rc1", "1.10-2", "0.3-a1b2c3d", "15.1.0+1.4.309.0"):
        assert debian_version(version) == version
