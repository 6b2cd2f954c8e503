"""The Dockerfile, on a base that is imported from mmdebstrap's."""

import io
import subprocess
import tarfile

import pytest

from harness.jail.base import BaseRecord
from harness.jail.distributions.table import DEFAULT
from harness.jail.providers.apt.settings import host_settings
from harness.store.cache import Cache
from tests.support.kernels import add_scale
from tests.support.servers import AS_ROOT
from tests.support.tree import STAGE_OUT, TOP, Tree

pytestmark = pytest.mark.xdist_group("image")
PRIVILEGES = [
    "--cap-add=SYS_ADMIN",
    *(f"--security-opt={name}=unconfined" for name in ("seccomp", "apparmor", "systempaths")),
]
BASE, IMAGE = "harness-test-base", "harness-test"


def import_base(client, tarball):
    """With this host's mirror, index and certificates, as a company's own base image has its."""
    settings = host_settings()
    pip = subprocess.run(
        ["/usr/bin/python3", "-m", "pip", "config", "get", "global.index-url"], capture_output=True, text=True
    )
    files = {
        "Dockerfile": f"FROM {BASE}:bare\nCOPY root /\n",
        "root/etc/apt/sources.list": f"deb {settings.mirror} {DEFAULT.name} main\n",
        "root/etc/apt/apt.conf.d/90host": "\n".join(
            ['Acquire::https::CaInfo "/etc/ssl/certs/ca-certificates.crt";', *settings.options, ""]
        ),
        "root/etc/ssl/certs/ca-certificates.crt": settings.certificates.read_text(),
        "root/usr/local/share/ca-certificates/host.crt": settings.certificates.read_text(),
        "root/etc/pip.conf": "[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n"
        + (f"index-url = {pip.stdout}" if pip.stdout else ""),
    }
    with tarfile.open(fileobj=(context := io.BytesIO()), mode="w") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text.encode())
            archive.addfile(info, io.BytesIO(text.encode()))
    tag = tarball.parent.parent.name
    if not client.images.list(f"{BASE}:{tag}"):
        client.api.import_image_from_file(str(tarball), repository=BASE, tag="bare")
        client.images.build(fileobj=io.BytesIO(context.getvalue()), custom_context=True, tag=f"{BASE}:{tag}", rm=True)
    return f"{BASE}:{tag}"


def newest_base(jail):
    """Of the default distribution: other tests leave others in the jail."""
    cache = Cache(jail.parent)
    return cache.find("bases", cache.peek("jails", DEFAULT.name, BaseRecord).key) / "base.tar"


@pytest.fixture(scope="module")
def base(docker_client, todays_jail):
    return import_base(docker_client, newest_base(todays_jail))


@pytest.fixture(scope="module")
def image(docker_client, base):
    docker_client.images.build(path=str(TOP), tag=IMAGE, buildargs={"BASE": base}, network_mode="host", rm=True)
    return IMAGE


@pytest.fixture
def inside(tmp_path):
    """The private daemon has no bridge, so apt reaches the mirror over the host's network."""

    def make(*flags):
        tree = Tree(tmp_path / "tree", {})
        tree.program = ["docker", "run", "--rm", "--network=host", "-v", f"{tree.path}:/ports", *flags, IMAGE]
        return tree

    yield make
    subprocess.run([*AS_ROOT, "rm", "-rf", tmp_path / "tree"], check=True)


def test_with_no_privileges_the_container_is_the_jail(image, inside):
    tree = inside("-e", "CI_TOKEN=classified")
    look = (
        "id -u; { env; cat /proc/*/environ; } 2>/dev/null | grep -ac classifie[d]; touch /usr/x /ports/x 2>&1 | wc -l"
    )
    tree.add(
        "demo/a",
        "build: {script: 'sh $FILESDIR/look > out; setsid sleep 600 &'}",
        STAGE_OUT,
        files={"files/look": look},
    )
    add_scale(
        tree,
        "depends: {lib: demo/a}\nconfigure: {script: 'test -s $PREFIX/share/a/out; ! grep -a slee[p] /proc/*/comm'}",
    )
    result = tree.build("--all", "--driver=swiftshader")
    assert result.installed("share/a/out", "demo/a") == "64990\n0\n2\n"
    assert (result.json["host"]["engine"], result.test("scale")["dispatches"]) == ("none", 1)
    off = result.json["host"]["guarantees_off"]
    assert off == [
        "the build root is this system, with whatever else is installed in it",
        "recipe code can see the names and arguments of this system's processes",
    ]
    assert f"=>> NOT ISOLATED: {off[0]}" in result.log()


def test_with_privileges_the_same_image_uses_bubblewrap(image, inside):
    assert inside(*PRIVILEGES).run("doctor", "--json").json["engine"] == "bwrap"


def test_a_host_with_docker_alone_builds_on_an_image(tree, base):
    tree.add("demo/a", "depends: {build: make}\nbuild: {script: make --version > out}", STAGE_OUT)
    result = tree.build(
        "demo/a",
        "--engine=auto",
        "--base-image",
        base,
        env={"PATH": "/nonexistent", "HARNESS_DEBIAN_MIRROR": host_settings().mirror},
    )
    assert (result.json["host"]["engine"], result.installed("share/a/out")[:8]) == ("docker", "GNU Make")
    assert base in result.port()["inputs"]["base system"]
