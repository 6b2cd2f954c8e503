"""Hosts that forbid user namespaces. No setting of this host is changed."""

import os
import shlex
import subprocess

import pytest

from harness.engines import namespaces
from harness.engines.podman import Host
from tests.shipping.test_image import PRIVILEGES
from tests.support.tree import TOP, write

APPARMOR = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}
CLONE = {"proc/sys/kernel/unprivileged_userns_clone": "0\n"}
NONE_LEFT = {"proc/sys/user/max_user_namespaces": "0\n"}
SETTINGS = "/etc/sysctl.d/99-user-namespaces.conf"
PROFILE = 'abi <abi/4.0>, profile bwrap "/usr/bin/bwrap" flags=(unconfined) { userns, }'


@pytest.fixture
def host(tmp_path, monkeypatch):
    def make(files, uid=4321, said="bwrap: setting up uid map: Permission denied"):
        write(tmp_path, {"proc/sys/user/max_user_namespaces": "63000\n"} | files)
        monkeypatch.setattr(namespaces, "_SYSTEM", tmp_path)
        monkeypatch.setattr(os, "getuid", lambda: uid)
        error = namespaces.why_forbidden("/usr/bin/bwrap", said)
        return error and error.hint.partition(": ")[2]

    return make


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        (APPARMOR, ["tee /etc/apparmor.d/bwrap", PROFILE, "apparmor_parser -r /etc/apparmor.d/bwrap"]),
        (CLONE, [f"tee {SETTINGS}", "kernel.unprivileged_userns_clone=1", f"sysctl -p {SETTINGS}"]),
        (
            CLONE | NONE_LEFT | {".dockerenv": ""},
            [
                f"tee {SETTINGS}",
                "user.max_user_namespaces=65536",
                "kernel.unprivileged_userns_clone=1",
                f"sysctl -p {SETTINGS}",
            ],
        ),
    ],
)
def test_the_command_fits_the_cause(host, files, lines):
    only_says = 'sudo() { echo "$*"; cat; }; '
    said = subprocess.run(["sh", "-c", only_says + host(files)], input="", capture_output=True, text=True, check=True)
    assert said.stdout.splitlines() == lines


def test_a_container_needs_flags_and_no_profile(host):
    assert shlex.split(host(APPARMOR | {".dockerenv": ""})) == ["docker", "run", *PRIVILEGES, "IMAGE"]


def test_what_binds_only_ordinary_users_is_no_cause_for_root(host):
    assert host(APPARMOR | CLONE, uid=0) is None


def test_another_failure_is_not_laid_to_a_setting(host):
    assert host(APPARMOR, said="bwrap: Can't find source path /cache: No such file or directory") is None


def test_the_script_and_the_manual_have_the_same_profile():
    assert all(PROFILE in (TOP / name).read_text() for name in ("scripts/set-up-host", "docs/hosts.md"))


def test_new_subordinate_ids_are_nobody_elses(host):
    host({"etc/subuid": "ann:100000:65536\n4321:165536:65536\n", "etc/subgid": "ann:100000:65536\n"})
    assert "--add-subuids 231072-296607 --add-subgids 231072-296607" in namespaces.command_for_subordinate_ids()
    host({"etc/subgid": "4321:165536:65536\n"})
    assert namespaces.command_for_subordinate_ids() is None


def test_doctor_and_a_build_give_the_command_where_the_kernel_refuses(plain_tree, tmp_path):
    """The limit that is set here is that of a namespace of the test's own."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").symlink_to("/usr/bin/bwrap")
    script = f'echo 0 > /proc/sys/user/max_user_namespaces; PATH={tmp_path}/bin exec "$@"'
    plain_tree.program = ["unshare", "--user", "--map-root-user", "sh", "-ec", script, "sh", *plain_tree.program]
    plain_tree.env["DOCKER_HOST"] = f"unix://{tmp_path}/absent.sock"
    plain_tree.add("demo/a")
    command = f"user.max_user_namespaces=65536 | tee {SETTINGS} && sysctl -p {SETTINGS}"
    checks = {check["name"]: check for check in plain_tree.run("doctor", "--json", code=3).json["checks"]}
    assert (checks["bwrap"]["hint"].endswith(command), checks["run"]["ok"]) == (True, True)
    assert command in plain_tree.run("build", "demo/a", code=3).text


@pytest.mark.parametrize(
    ("rootless", "version", "manager", "controllers", "limited"),
    [
        (True, "v2", "systemd", ["cpu", "memory", "pids"], True),
        (True, "v2", "systemd", ["pids"], False),
        (True, "v2", "cgroupfs", ["memory", "pids"], False),
        (True, "v1", "cgroupfs", None, False),
        (False, "v1", "cgroupfs", ["memory", "pids"], True),
    ],
)
def test_podman_is_trusted_with_limits_only_where_it_has_control_groups(
    rootless, version, manager, controllers, limited
):
    import msgspec

    groups = {"cgroupVersion": version, "cgroupManager": manager, "cgroupControllers": controllers}
    assert msgspec.convert({"security": {"rootless": rootless}, "idMappings": {}, **groups}, Host).can_limit == limited
