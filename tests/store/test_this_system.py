import pytest

from harness.errors import HostError, PortError
from harness.jail.providers.apt.this_system import install, installed
from tests.support.tree import write


def test_what_a_package_needs_is_read_without_versions():
    assert {"libc6", "tar"} <= set(installed()["dpkg"].needs())
    assert installed()["awk"].package.name.endswith("awk")


@pytest.mark.parametrize(
    ("answer", "blamed"), [(b"Package: other\nVersion: 1\nArchitecture: all\n", PortError), (404, HostError)]
)
def test_an_unknown_package_is_the_ports_fault_only_if_the_lists_could_be_fetched(
    tmp_path, web, monkeypatch, answer, blamed
):
    web.add("/./Packages", answer)
    settings = (
        f'Dir "{tmp_path}"; Dir::State::status "{tmp_path}/status"; Debug::NoLocking "true"; APT::Sandbox::User "root";'
    )
    empty = ("status", "var/lib/apt/lists/partial/.keep", "var/cache/apt/archives/partial/.keep")
    write(
        tmp_path,
        {"apt.conf": settings, "etc/apt/sources.list": f"deb [trusted=yes] {web.url} ./\n", **dict.fromkeys(empty, "")},
    )
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    with pytest.raises(blamed, match="no-such-package"):
        install(["no-such-package"])
