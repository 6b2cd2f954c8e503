"""SwiftShader's package comes from Debian, whose mirror a host may not know, and which drops old versions."""

import pytest

from harness import HostError
from harness.jail.portable import debian_archives as archives
from harness.jail.portable import packages
from harness.jail.portable.kit import Kit
from harness.jail.providers.apt.settings import AptSettings
from harness.store.cache import Cache
from harness.suites.hosted.drivers import chosen_drivers, why_left_out
from harness.suites.session import Selection
from tests.support.tree import write


def reason(cache, *, offline=False, selection=None):
    selection, kit = selection or Selection(), Kit(Cache(cache), offline=offline, notify=print)
    return why_left_out(chosen_drivers(selection)[-1], selection, kit)


@pytest.mark.parametrize(
    ("name", "text"),
    [("mmdebstrap", "    my $mirror    = '{}';\n"), ("Debian.info", "Suite: a\nBaseURI: {}/\nMatchURI: b\n")],
)
def test_where_apt_names_no_mirror_the_hosts_tools_do(tmp_path, monkeypatch, name, text):
    monkeypatch.setattr(archives, "host_settings", lambda: AptSettings(None, (), (), {}, None, ()))
    monkeypatch.setattr(archives, "_TEMPLATE", tmp_path / "Debian.info")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "set HARNESS_DEBIAN_MIRROR" in reason(tmp_path / "cache")
    write(tmp_path, {name: text.format("https://mirror.invalid/debian")})
    (tmp_path / name).chmod(0o755)
    assert archives.debian_archives() == ["https://mirror.invalid/debian"]


def test_a_dropped_package_leaves_the_driver_out_also_offline_unless_it_was_named(tmp_path, monkeypatch, web):
    monkeypatch.setattr(packages, "debian_archives", lambda: [web.url, tmp_path.as_uri()])
    with pytest.raises(HostError, match="offline"):
        reason(tmp_path, offline=True)
    assert "does not have chromium-common" in (said := reason(tmp_path))
    assert reason(tmp_path, offline=True) == said
    assert reason(tmp_path, selection=Selection(drivers=("swiftshader",))) is None

    for answer in (401, b"other"):  # these do not say that it is gone
        web.add(web.requests[0][0], answer)
        with pytest.raises(HostError, match="cannot download"):
            reason(tmp_path)
