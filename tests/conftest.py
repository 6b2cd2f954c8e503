import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from harness.store.cache import default_folder
from harness.store.claims import exclusive
from harness.store.files import remove_tree
from harness.store.usage import Usage
from tests.support.account import user, wheel  # noqa: F401 (fixtures)
from tests.support.browsers import browsers, chromium, page  # noqa: F401 (fixtures)
from tests.support.buckets import s3  # noqa: F401 (a fixture)
from tests.support.hosts import old_bubblewrap, podman  # noqa: F401 (fixtures)
from tests.support.servers import AS_ROOT, Daemon, Web, answers
from tests.support.tree import TOP, Tree

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

HOME = Path(os.environ.get("HARNESS_TEST_CACHE") or default_folder().with_name("harness-tests"))
# Each test has a cache of its own, in which these kinds are links to one that is kept between runs.
SYSTEM = (
    "jails",
    "bases",
    "roots",
    "lists",
    "resolutions",
    "debs",
    "drivers",
    "vk-layers",
    "python-vulkan",
    "clocks",
    "tools",
    "depends",
)


def pytest_configure(config):
    """One daemon serves all workers. If it cannot start, the tests that need it fail with the reason."""
    if hasattr(config, "workerinput") or answers(os.environ.get("DOCKER_HOST")):
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemon is stopped
    sockets = Path(tempfile.mkdtemp(prefix="harness-docker-"))
    sockets.chmod(0o755)
    daemon = Daemon(HOME / "docker", sockets)
    config.add_cleanup(lambda: subprocess.run([*AS_ROOT, "rm", "-rf", sockets], stderr=subprocess.DEVNULL))
    try:
        daemon.start()
    except (OSError, AssertionError) as error:
        os.environ["HARNESS_TEST_NO_DOCKER"] = str(error)
    else:
        os.environ["DOCKER_HOST"] = daemon.host
        config.add_cleanup(daemon.stop)


@pytest.fixture(scope="session")
def docker_client():
    import docker

    assert "HARNESS_TEST_NO_DOCKER" not in os.environ, os.environ["HARNESS_TEST_NO_DOCKER"]
    return docker.from_env(timeout=900)


@pytest.fixture(scope="session")
def todays_jail():
    """The archive drops superseded packages, so a kept jail is brought up to date once a day."""
    stamp = HOME / "system/updated"
    with exclusive(HOME / "system/updating"):
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > 86400:
            Tree(HOME / "system/tree", {"HARNESS_CACHE": str(HOME / "system")}).run("jail", "update", "--engine=bwrap")
            stamp.touch()
    return HOME / "system/v1"


@pytest.fixture
def new_cache(todays_jail):
    """Makes caches. One that is `private` shares nothing, so a test may damage or empty it."""
    made = []

    def make(private=False):
        made.append(Path(tempfile.mkdtemp(dir=HOME, prefix="test-")))
        (top := made[-1] / "v1").joinpath("entries").mkdir(parents=True)
        if private:
            for kind in ("jails", "bases", "lists"):
                shutil.copytree(todays_jail / "entries" / kind, top / "entries" / kind, symlinks=True)
            return str(made[-1])
        for name in ("locks", "mutable/mesa", *(f"entries/{kind}" for kind in SYSTEM)):
            (todays_jail / name).mkdir(parents=True, exist_ok=True)
            (top / name).parent.mkdir(exist_ok=True)
            (top / name).symlink_to(todays_jail / name)
        Usage(top).begin_survey()  # the linked kinds are not this cache's, to be counted or shrunk
        Usage(top).end_survey(0, {})
        return str(made[-1])

    yield make
    for folder in made:
        remove_tree(folder)


@pytest.fixture
def allowed(request):
    """The variable that lets recipes reach the test's `web` server, if it has one, and no other."""
    return {"HARNESS_ALLOW_SOURCES": request.getfixturevalue("web").url} if "web" in request.fixturenames else {}


@pytest.fixture
def tree(tmp_path, new_cache, allowed):
    """Its name has a space and an accent, as people's folders do."""
    return Tree(tmp_path / "my pörts", {"HARNESS_CACHE": new_cache(), "HARNESS_ENGINE": "bwrap", **allowed})


@pytest.fixture
def plain_tree(tmp_path, allowed):
    """For commands that start no container."""
    return Tree(tmp_path / "my pörts", {"HARNESS_CACHE": str(tmp_path / "cache"), **allowed})


@pytest.fixture(params=["bwrap", "docker"])
def engine(request, tree):
    if request.param == "docker":
        request.getfixturevalue("docker_client")
    tree.env["HARNESS_ENGINE"] = request.param
    return request.param


@pytest.fixture
def web(monkeypatch):
    """Recipes may reach it, in this process and in those that a tree starts."""
    with Web() as server:
        monkeypatch.setenv("HARNESS_ALLOW_SOURCES", server.url)
        yield server


@pytest.fixture
def corpus():
    if not (folder := TOP.parent / "shared/logs").is_dir():
        pytest.skip("the real logs in ../shared are absent")
    return folder
