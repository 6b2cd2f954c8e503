"""The engine none, in containers that hold the caller's files and servers."""

import json
import subprocess

import pytest

pytestmark = pytest.mark.xdist_group("image")
both_users = pytest.mark.parametrize("place", ["none as root", "none as a user"], indirect=True)

# Each is open to every user, as a checkout is.
FILES = "/ports/.git/config /tmp/checkout/token /tmp/token /dev/shm/token /var/tmp/token /home/me/token /opt/ci/token"
FILES += " /etc/pip.conf /etc/apt/sources.list.d/own.list /run/secrets/token /usr/src/app/.git/config"
PLANT = f"for file in {FILES}; do mkdir -p $(dirname $file); echo classified > $file; done"
READ = f"grep -ls classified {FILES}"

SERVERS = """
import socket
servers = []
for family, kind, address in [
    (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 8001)),
    (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 8001)),
    (socket.AF_UNIX, socket.SOCK_STREAM, "\\0stream"),
    (socket.AF_UNIX, socket.SOCK_STREAM, "/run/lock/stream"),
    (socket.AF_UNIX, socket.SOCK_DGRAM, "/run/lock/datagram"),
]:
    servers.append(server := socket.socket(family, kind))
    server.bind(address)
    if kind == socket.SOCK_STREAM:
        server.listen()
    if address[0] == "/":
        os.chmod(address, 0o777)
"""
CALL = """python3 - <<'END'
import socket, time
def send(kind, address):
    client = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET, kind)
    client.connect(address)
    for _ in range(2):  # the second fails if nobody got the first
        client.send(b"hello")
        time.sleep(0.05)
for name, call in {
    "tcp": lambda: send(socket.SOCK_STREAM, ("127.0.0.1", 8001)),
    "udp": lambda: send(socket.SOCK_DGRAM, ("127.0.0.1", 8001)),
    "abstract": lambda: send(socket.SOCK_STREAM, "\\0stream"),
    "named": lambda: send(socket.SOCK_STREAM, "/run/lock/stream"),
    "datagram": lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"hello", "/run/lock/datagram"),
    "pair": lambda: socket.socketpair()[0].fileno(),
}.items():
    try:
        call()
        print(name)
    except OSError:
        pass
END"""
LANDLOCK = ["landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"]
OLDER_LANDLOCK = "from harness.engines.none import landlock; landlock.version = lambda: {}\n"


def lacking(tmp_path, *rules):
    """The flag for a container whose kernel seems to lack some calls. It has no user namespaces either."""
    no_namespaces = {"names": ["clone"], "args": [{"index": 0, "value": 1 << 28, "valueTwo": 1 << 28, "op": "SCMP_CMP_MASKED_EQ"}]}  # fmt: skip
    refused = [rule | {"action": "SCMP_ACT_ERRNO", "errnoRet": 38} for rule in (no_namespaces, *rules)]
    (profile := tmp_path / "profile").write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": refused}))
    return f"--security-opt=seccomp={profile}"


def harness(system, *words):
    argv = ["docker", "exec", system.container, "harness", *words]
    return subprocess.run(argv, capture_output=True, text=True)


@both_users
def test_recipe_code_reads_none_of_the_callers_files(place):
    place.as_root(PLANT)
    ended = place.run(f"{READ}; ls /ports /tmp/checkout 2>/dev/null; cat /etc/debian_version > /tmp/own && echo works")
    assert ended.output == "works\n"
    assert not any("files" in line or "network" in line for line in ended.off)


@both_users
def test_recipe_code_reaches_none_of_the_callers_servers(place):
    assert place.run(CALL, first=SERVERS).output == "pair\n"


@pytest.mark.parametrize("version", [2, 6])
def test_an_older_landlock_keeps_files_and_servers_away_too(new_system, version):
    (system := new_system()).as_root(PLANT)
    assert system.run(f"{READ}; {CALL}", first=OLDER_LANDLOCK.format(version) + SERVERS).output == "pair\n"


OWN_SERVER = """python3 - <<'END'
import socket
(server := socket.socket(socket.AF_UNIX)).bind("/tmp/own")
server.listen()
(client := socket.socket(socket.AF_UNIX)).connect("/tmp/own")
client.send(b"own")
print(server.accept()[0].recv(9).decode(), client.get_inheritable())
END
"""


def test_under_an_older_landlock_a_job_with_a_display_reaches_its_own_sockets_alone(new_system):
    ended = new_system().run(OWN_SERVER + CALL, first=OLDER_LANDLOCK.format(6) + SERVERS, own_sockets=True)
    assert ended.output == "own False\npair\n"


def test_the_callers_temporary_files_are_left_as_they_were(new_system):
    (system := new_system()).as_root(PLANT)
    before = system.as_root("ls -ld /tmp/*")
    system.run("touch /tmp/own")
    assert system.as_root("ls -ld /tmp/*") == before


@both_users
def test_a_gpus_devices_and_the_callers_choice_of_driver_stay_in_reach(place):
    manifest = json.dumps({"ICD": {"library_path": "../lib/libgpu.so"}})
    place.as_root(f"""
        mkdir -p /dev/dri /home/me/mesa/share /home/me/mesa/lib; cd /home/me/mesa
        mknod -m 666 /dev/dri/renderD128 c 1 5; mknod -m 666 /dev/nvidia0 c 1 5; mknod -m 666 /dev/video0 c 1 5
        echo '{manifest}' > share/gpu.json; touch lib/libgpu.so lib/libhelper.so.1 notes""")
    paths = ["/dev/dri/renderD128", "/dev/nvidia0", "share/gpu.json", "lib/libgpu.so", "lib/libhelper.so.1"]
    look = f"""cd /home/me/mesa; for path in {" ".join(paths)} notes /dev/video0; do
        head -c 1 $path > /dev/null 2>&1 && echo $path; done
        echo > /dev/nvidia0 && echo name > /proc/self/comm && ls /sys/devices > /dev/null && echo works"""
    ended = place.run(look, first="os.environ['VK_DRIVER_FILES'] = '/home/me/mesa/share/gpu.json'")
    assert ended.output.split() == [*paths, "works"]


def test_what_a_port_installs_opens_nothing_more(new_system):
    (system := new_system()).as_root(PLANT)
    manifest = json.dumps({"ICD": {"library_path": "/home/me/token"}})
    system.as_root(f"""mkdir -p /srv/payload/share/vulkan/icd.d; cd /srv/payload
        ln -s /ports checkout; echo '{manifest}' > share/vulkan/icd.d/own.json""")
    ended = system.run(f"{READ}; ls /usr/local/share/vulkan/icd.d", prefix="/srv/payload")
    assert ended.output == "own.json\n"
    assert "/usr/local" not in system.as_root("echo $PATH")


BESIDE_A_KILLED_JOB = """
import os, shutil
from pathlib import Path
from harness import Workspace
from harness.engines.none.copies import placed
from harness.engines.protocol import Mount
from harness.jail import this_system

os.environ["PATH"] = "/usr/local/bin:/usr/bin"
jail = Workspace("/ports", engine="none").open_jail()
if not os.fork():
    with placed([Mount(Path("/srv/payload"), "/usr/local")], 64990):
        os._exit(0)
os.wait()
print(os.path.exists("/usr/local/bin/git"), shutil.which("git"))
this_system.install = lambda names: print(os.path.exists("/usr/local/bin/git"))
jail.resolve(["hello"])
"""


def test_root_runs_nothing_that_a_port_installed(new_system):
    (system := new_system()).as_root("install -D /bin/true /srv/payload/bin/git")
    said = subprocess.check_output([*system.python, "-c", BESIDE_A_KILLED_JOB], text=True, stdin=subprocess.DEVNULL)
    assert said.splitlines() == ["True /usr/bin/git", "False"]


@both_users
def test_the_systems_tools_work_beside_settings_that_are_kept_from_them(place):
    place.as_root("echo force-unsafe-io > /etc/dpkg/dpkg.cfg.d/own; git config --system user.name classified")
    ended = place.run("dpkg --print-architecture > /dev/null && git init -q -b main /tmp/new && echo works")
    assert ended.output == "works\n"


def test_the_mounts_are_readable_under_any_umask(new_system):
    assert new_system().run("ls /construction/demo", first="os.umask(0o077)").output == "work\n"


def test_without_landlock_the_user_must_name_the_engine_and_is_told_what_is_off(new_system, tmp_path):
    system = new_system(lacking(tmp_path, {"names": LANDLOCK}))
    system.as_root(PLANT + "; mkdir -p recipes/demo/a; printf 'name: a\\nversion: 1\\n' > recipes/demo/a/recipe.yaml")
    refused = harness(system, "build", "demo/a")
    assert refused.returncode == 3
    assert "--engine none" in refused.stderr
    assert json.loads(harness(system, "doctor", "--json").stdout)["engine"] is None
    assert json.loads(harness(system, "doctor", "--json", "--engine=none").stdout)["engine"] == "none"

    ended = system.run(f"{READ}; {CALL}", first=SERVERS)
    assert ended.output.split() == [*FILES.split(), "pair"]
    assert [("files" in line, "network" in line) for line in ended.off if "files" in line or "network" in line] == [
        (True, False)
    ]


def test_without_seccomp_the_network_is_named_as_open(new_system, tmp_path):
    set_seccomp = {"names": ["prctl"], "args": [{"index": 0, "value": 22, "op": "SCMP_CMP_EQ"}]}
    system = new_system(lacking(tmp_path, {"names": ["seccomp", *LANDLOCK]}, set_seccomp))
    ended = system.run(CALL, first=SERVERS)
    assert ended.output.split() == ["tcp", "udp", "abstract", "named", "datagram", "pair"]
    assert "recipe code has the network" in ended.off


def test_a_file_in_tmp_that_cannot_be_hidden_is_named(new_system, tmp_path):
    (tmp_path / "checkout").mkdir(mode=0o755)
    (tmp_path / "checkout").chmod(0o755)
    system = new_system(f"--volume={tmp_path / 'checkout'}:/tmp/checkout:ro")
    assert json.loads(harness(system, "doctor", "--json").stdout)["engine"] is None
    assert any("/tmp/checkout" in line for line in system.run("true").off)
