import os
import uuid

import pytest

from tests.support.servers import processes_with
from tests.support.tree import STAGE_OUT, C, write

LOOK = """
    ! bash -c 'echo GET / > /dev/tcp/127.0.0.1/{port}' || echo "reached the server"
    ! cat '{secret}' || echo "read a host file"
    ! {{ env; cat /proc/*/environ; }} | grep -a HOST_SEC[R]ET || echo "read a host variable"
    for place in / /usr /usr/local /etc /opt /port /port/files /construction /construction/demo '{outside}'; do
      ! touch "$place/written" || echo "wrote to $place"
    done
"""


def test_recipe_code_reaches_nothing_of_the_host(tree, web, engine, tmp_path):
    write(tmp_path, {"secret": "classified"})
    look = LOOK.format(port=web.server_port, secret=tmp_path / "secret", outside=tmp_path)
    tree.add(
        "demo/spy",
        """
        build:
          script: sh "$FILESDIR/look" 2>/dev/null > out; echo looked >> out
        tests:
          - {name: look, script: 'test -z "$(sh "$FILESDIR/look" 2>/dev/null)"'}
        """,
        STAGE_OUT,
        files={"files/look": look},
    )
    result = tree.build("demo/spy", env={"HOST_SECRET": "classified"})
    assert result.installed("share/spy/out") == "looked\n"
    assert result.statuses() == {"look": "Pass"}
    assert f"=>> Engine: {engine} " in result.log()
    assert (result.json["host"]["engine"], web.requests) == (engine, [])
    assert {path.lstat().st_uid for path in tree.cache.glob("entries/trees/**/*")} == {os.getuid()}


def test_the_probe_of_isolation_can_fail(web, tmp_path):
    import subprocess

    write(tmp_path, {"secret": "classified"})
    look = LOOK.format(port=web.server_port, secret=tmp_path / "secret", outside=tmp_path)
    look = look.replace("/ /usr /usr/local /etc /opt /port /port/files /construction /construction/demo ", "")
    said = subprocess.run(
        ["sh", "-c", look], capture_output=True, text=True, env=os.environ | {"HOST_SECRET": "x"}
    ).stdout
    assert all(words in said for words in ("reached the server", "read a host file", "host variable", "wrote to"))


def test_both_engines_give_the_same_place_and_the_same_bytes(tree, docker_client):
    script = "{ pwd | tr / :; id -un; uname -n; umask; date +%Z; echo $LANG $SOURCE_DATE_EPOCH; } > out; cc -g -o main main.c"
    stage = STAGE_OUT + '  post: install -D main "$DESTDIR$PREFIX/bin/main"'
    tree.add("demo/a", C, f"build: {{script: '{script}'}}", stage, files={"src/main.c": "int main(void) { return 0; }"})
    one = tree.build("demo/a")
    other = tree.build("demo/a", "--engine=docker", "--no-cache", umask=0o077, env={"TZ": "XXX-9", "LANG": "de_DE"})
    assert one.installed("share/a/out") == ":construction:demo:a:src\nbuilder\nharness\n0022\nUTC\nC.UTF-8 1577836800\n"
    assert one.package().read_bytes() == other.package().read_bytes()


@pytest.mark.parametrize(
    ("step", "flags", "reason"),
    [
        ("script: 'while echo; do sleep 0.1; done', timeout: 1.5", [], "timed out build after 1.5 seconds"),
        ("script: sleep 600, silence: 1.5", [], "after 1.5 seconds with no output"),
        ("script: exec yes", ["--max-output=1M"], "after 1,048,576 bytes of output"),
    ],
    ids=["time", "silence", "output"],
)
def test_a_runaway_build_is_stopped_with_the_reason(tree, engine, step, flags, reason):
    tree.add("demo/a", f"build: {{{step}}}")
    failure = tree.build("demo/a", *flags, code=1).port()["failure"]
    assert (failure["phase"], failure["kind"]) == ("build", "timeout")
    assert reason in failure["message"]


def test_a_daemon_does_not_outlive_its_phase(tree, engine):
    mark = f"daemon-{uuid.uuid4().hex}"
    tree.add("demo/a", f"build: {{script: 'setsid sh -c \"sleep 600; : {mark}\" & sleep 0.2'}}")
    tree.build("demo/a")
    assert processes_with(mark) == []


def test_memory_and_processes_that_are_asked_for_hold(tree, engine):
    tree.add("demo/a", "build: {script: 'head -c 600M /dev/zero | tail -n 1 > /dev/null'}")
    assert "out of memory" in tree.build("demo/a", "--memory=64M", code=1).port()["failure"]["message"]
    tree.add("demo/a", "tests: [{name: t, script: 'head -c 600M /dev/zero | tail -n 1 > /dev/null'}]")
    assert tree.build("demo/a", "--memory=64M", code=1).statuses() == {"t": "Crash"}
    tree.add("demo/a", "build: {script: 'for n in $(seq 100); do sleep 3 & done; wait'}")
    assert "20 processes" in tree.build("demo/a", "--processes=20", code=1).port()["failure"]["message"]


def test_isolation_is_never_dropped_silently(tree, tmp_path):
    tree.add("demo/a")
    nothing = {"PATH": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/absent.sock", "HARNESS_ENGINE": "auto"}
    assert "no container engine works here" in tree.run("build", "demo/a", env=nothing, code=3).text
    checks = tree.run("doctor", "--json", env=nothing, code=3).json["checks"]
    assert all(check["hint"] for check in checks if check["name"] in ("bwrap", "docker", "podman"))
    assert tree.run("doctor", "--json").json["engine"] == "bwrap"


@pytest.mark.parametrize(
    "script",
    [
        'rm -r "$DESTDIR"; ln -s HOST "$DESTDIR"',
        'ln -s HOST "$DESTDIR/usr"',
        'mkdir "$DESTDIR/usr"; ln -s HOST "$DESTDIR/usr/local"',
    ],
)
def test_a_link_in_the_stage_is_not_followed(tree, tmp_path, script):
    write(tmp_path, {"host/secret": "classified"})
    tree.add(
        "demo/a",
        "qa: {prefix: waived, links: waived}\nstage:\n  script: |\n    " + script.replace("HOST", f"{tmp_path}/host"),
    )
    result = tree.build("demo/a", code=1)
    assert result.port()["failure"]["phase"] == "stage"
    assert "secret" not in result.log()
    assert [path.name for path in (tmp_path / "host").iterdir()] == ["secret"]


def test_ports_share_no_ccache(tree):
    tree.add("demo/a", "build: {script: 'touch \"$CCACHE_DIR/poison\"'}")
    tree.add("demo/b", "build: {script: 'ls \"$CCACHE_DIR\" > out'}", STAGE_OUT)
    tree.build("demo/a")
    assert tree.build("demo/b").installed("share/b/out") == ""
