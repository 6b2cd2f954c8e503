import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from harness.store.cache import read_entry
from harness.store.files import tree_digest
from tests.support.servers import AS_ROOT, Daemon, processes_with, wait_until
from tests.support.tree import STAGE_OUT, C, distinfo, tarball

DATA = tarball({"a.c": "int main(void) { return 0; }\n", **{f"data/{n}": str(n) for n in range(200)}})
PATCH = "--- a.c.orig\n+++ a.c\n@@ -1 +1,2 @@\n int main(void) { return 0; }\n+int patched;\n"


def add(tree, web, mark="", script="true"):
    recipe = f"""
    source: [{{url: "{web.add("/a.tgz", DATA)}"}}]
    configure: {{script: ': {mark}; echo once >> out'}}
    build: {{script: ': {mark}; {script}; cc a.c; cat a.out >> out'}}
    tests: [{{name: t, script: ': {mark}; test -s $PREFIX/share/a/out; ./a.out'}}]
    """
    tree.add("demo/a", recipe, C, STAGE_OUT, files={"distinfo": distinfo("a.tgz", DATA)}, patches={"patch-a": PATCH})


def assert_nothing_stays(tree, mark):
    wait_until(lambda: not processes_with(mark), 20)
    assert list(tree.cache.glob("scratch/*")) == []
    assert str(tree.cache) not in Path("/proc/mounts").read_text()
    for kind in (kind for kind in tree.cache.glob("entries/*") if not kind.is_symlink()):
        for home in kind.iterdir():
            entry = read_entry(home)
            assert sorted(path.name for path in home.iterdir()) == sorted([entry.folder, "entry.json"])
            assert tree_digest(home / entry.folder) == entry.digest


@pytest.mark.seeded
def test_a_killed_run_never_spoils_the_next(tree, web, engine, request):
    from harness.store.files import remove_tree

    mark, rng = f"mark-{uuid.uuid4().hex}", random.Random(7)
    add(tree, web, mark)
    tree.build("demo/a")
    started = time.monotonic()
    wanted = tree.build("demo/a", "--force").port()["package"]["sha256"]
    length = time.monotonic() - started
    kills = int(os.environ.get("HARNESS_TEST_KILLS", 8))
    for _ in range(kills if engine == "bwrap" else max(2, kills // 20)):
        for kind in ("builds", "payloads", "trees", "modules", "distfiles", "test-results"):
            if rng.random() < 0.7:
                remove_tree(tree.cache / "entries" / kind)
        process = tree.start("build", "demo/a", "--force")
        time.sleep(rng.uniform(0.1, 1) * length)
        process.kill()
        process.communicate()
        wait_until(lambda: not processes_with(mark), 20)
        assert tree.build("demo/a", *["--force"] * (engine == "docker")).port()["package"]["sha256"] == wanted
        assert_nothing_stays(tree, mark)
    if engine == "docker":
        client = request.getfixturevalue("docker_client")
        wait_until(lambda: not [c for c in client.api.containers(all=True) if mark in c["Command"]], 20)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_leaves_a_readable_record(tree, web, engine, number):
    mark = f"mark-{uuid.uuid4().hex}"
    add(tree, web, mark, "echo waiting; sleep 600")
    process = tree.start("build", "demo/a", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    wait_until(lambda: any("waiting" in log.read_text() for log in tree.path.glob("logs/*/*.log")))
    process.send_signal(number)
    assert tree.finish(process).code == 130
    record = json.loads((tree.path / "logs/latest/run.json").read_text())
    assert (record["outcome"], record["ports"][0]["status"]) == ("interrupted", "interrupted")
    assert_nothing_stays(tree, mark)


@pytest.mark.parametrize("kind", ["builds", "payloads", "trees", "distfiles", "test-results"])
def test_a_damaged_entry_is_found_by_its_hash_and_made_again(tree, web, kind):
    add(tree, web)
    wanted = tree.build("demo/a").package().read_bytes()
    for path in (p for p in tree.cache.glob(f"entries/{kind}/*/*/**/*") if p.is_file()):
        status = path.stat()
        path.write_bytes(bytes(status.st_size))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    words = {"distfiles": ["build", "--force"], "trees": ["test"]}.get(kind, ["build"])
    again = tree.run(*words, "demo/a", "--json")
    assert (again.package().read_bytes(), again.statuses()) == (wanted, {"t": "Pass"})
    assert again.port()["status"] == ("cached" if kind == "test-results" else "built")
    assert_nothing_stays(tree, "no such process " + uuid.uuid4().hex)


def test_eight_runs_at_once_build_once(tree, web):
    add(tree, web)
    results = [tree.finish(process) for process in [tree.start("build", "demo/a", "--json") for _ in range(8)]]
    assert [result.code for result in results] == [0] * 8
    assert sorted(result.port()["status"] for result in results) == ["built", *["cached"] * 7]
    assert len({result.port()["package"]["sha256"] for result in results}) == len(web.requests) == 1


def test_gc_during_a_build_and_after(tree, new_cache):
    tree.env["HARNESS_CACHE"] = new_cache(private=True)
    tree.add(
        "demo/a",
        "build: {script: 'echo waiting; until [ -e go ]; do sleep 0.1; done; ls /usr/bin > out'}",
        STAGE_OUT,
        "tests: [{name: t, script: ls}]",
    )
    process = tree.start("build", "demo/a", "--json")
    wait_until(lambda: any("waiting" in log.read_text() for log in tree.path.glob("logs/*/*.log")))
    assert tree.run("gc", "--max-size=0", "--json").json["kept"]["roots"] > 0
    (next(tree.cache.glob("scratch/*/state/work/src")) / "go").touch()
    assert "dpkg" in tree.finish(process).installed("share/a/out")
    shutil.rmtree(tree.path / "logs")  # a kept run needs the base system's packages
    assert tree.run("gc", "--max-size=50M", "--json").json["after"] <= 50 << 20
    tree.run("jail", "remove")
    assert tree.run("jail", "--json").json == {"jails": []}


@pytest.mark.parametrize("phase", ["extract", "build"])
def test_a_full_disk_is_the_hosts_fault(tree, tmp_path, phase):
    files = {"src/big": bytes(8 << 20)} if phase == "extract" else {}
    tree.add("demo/a", "build: {script: 'head -c 8M /dev/zero > out'}", STAGE_OUT, files=files)
    tree.build("demo/a", "--until=setup")
    # In a mount namespace of its own, a small copy of the cache is built in, given room, and built in again.
    script = """mount -t tmpfs -o size=4M tmpfs "$0"; cp -a "$HARNESS_CACHE/." "$0"; export HARNESS_CACHE="$0"
    "$@" || echo "exit $?"; mount -o remount,size=200M "$0"; "$@"; ls "$0/v1/scratch"
    """
    (tmp_path / "small").mkdir()
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    tree.program = [*unshare, "sh", "-ec", script, str(tmp_path / "small"), *tree.program]
    full, after = tree.run("build", "demo/a").stdout.split("exit 3\n")
    assert "the host failed in" in full
    assert "No space left on device" in full
    assert after.splitlines()[-1].startswith("PASS: 1 built")


def end_orphans(sockets):
    """The helpers that this test's own daemon left when it was killed."""
    for pid in processes_with(str(sockets)):
        subprocess.run([*AS_ROOT, "sh", "-c", f"kill {pid}"], check=False)


def test_a_docker_daemon_that_dies(tree, tmp_path):
    mark = f"mark-{uuid.uuid4().hex}"
    sockets = Path(tempfile.mkdtemp(prefix="harness-docker-"))
    daemon = Daemon(tmp_path / "docker", sockets)
    tree.env |= {"DOCKER_HOST": daemon.host, "HARNESS_ENGINE": "docker"}
    tree.add("demo/a", f"build: {{script: ': {mark}; echo waiting; sleep 3; echo done > out'}}", STAGE_OUT)
    with contextlib.ExitStack() as stack:
        stack.callback(subprocess.run, [*AS_ROOT, "rm", "-rf", sockets, tmp_path / "docker"])
        stack.callback(subprocess.run, [*AS_ROOT, "umount", "--quiet", "--recursive", tmp_path / "docker"])
        stack.callback(end_orphans, sockets)
        stack.callback(daemon.stop)
        daemon.start()
        process = tree.start("build", "demo/a", "--json")
        wait_until(lambda: any("waiting" in log.read_text() for log in tree.path.glob("logs/*/*.log")))
        daemon.stop("KILL")
        result = tree.finish(process)
        assert (result.code, result.port()["failure"]["host_fault"]) == (3, True)
        subprocess.run([*AS_ROOT, "rm", "-f", sockets / "pid", sockets / "exec/containerd/containerd.pid"])
        daemon.start()
        assert tree.build("demo/a").installed("share/a/out") == "done\n"
        assert_nothing_stays(tree, mark)
