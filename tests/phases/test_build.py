import json
import os
import pty
import re
import subprocess

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from tests.support.tree import STAGE_OUT, TOOLS, C, distinfo, tarball

REFERENCE = """setup check-sanity pkg-depends fetch-depends fetch checksum extract-depends extract patch-depends patch
build-depends lib-depends configure spirv build run-depends stage check-plist package test-depends test"""
HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n'
COMPILE = """
build:
  script: cc -o hello hello.c
stage:
  script: install -D hello "$DESTDIR$PREFIX/bin/hello"
tests:
  - name: smoke
    script: test "$(hello)" = hello
"""


def test_the_smallest_recipe(tree, web, engine):
    data = tarball({"hello.c": HELLO})
    web.add("/hello-1.10.tar.gz", data)
    source = f"name: hello\nversion: 1.10\nsource:\n  - url: {web.url}/hello-${{version}}.tar.gz"
    tree.add("demo/hello", source, C, COMPILE, files={"distinfo": distinfo("hello-1.10.tar.gz", data)})
    first = tree.build("demo/hello")
    assert first.phases() == dict.fromkeys(REFERENCE.split(), "succeeded")
    assert re.findall(r"^-{79}\n-- Phase: (\S+)\n-{79}$", first.log(), re.MULTILINE) == REFERENCE.split()
    assert first.json == json.loads((tree.path / "logs/latest/run.json").read_text())
    assert (first.folder / "results.csv").read_text().startswith("demo/hello/none/smoke/smoke,Pass,")
    fields = subprocess.run(["dpkg-deb", "-f", first.package()], capture_output=True, text=True).stdout
    assert re.search(r"Package: port-hello\nVersion: 1.10\n.*Depends: libc6 \(>= [\d.]+\)\n", fields, re.DOTALL)

    # With nothing to do, no engine is even looked for.
    second = tree.build(
        "demo/hello", "--log-style=poudriere", env={"PATH": "/nonexistent", "DOCKER_HOST": "unix:///nonexistent"}
    )
    assert (second.port()["status"], second.port()["from_run"]) == ("cached", first.json["id"])
    assert second.package().read_bytes() == first.package().read_bytes()
    assert second.statuses() == {"smoke": "Pass"}
    assert f"{'=' * 23}<phase: checksum       >{'=' * 28}\n=> SHA256 Checksum OK" in second.log()
    for result, dialect in ((first, "dsynth"), (second, "poudriere")):
        facts = tree.run("explain", result.folder / "demo___hello.log", "--json").json
        assert (facts["dialect"], facts["outcome"], facts["package"]) == (dialect, "pass", "hello-1.10")
        assert facts["installed"] == ["bin/hello"]


SYSTEMS = {
    "cmake": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(h C)\nadd_executable(hello hello.c)\ninstall(TARGETS hello)"
    },
    "meson": {"meson.build": "project('h', 'c')\nexecutable('hello', 'hello.c', install: true)"},
    "make": {"Makefile": "hello:\ninstall:\n\tinstall -D hello $(DESTDIR)$(PREFIX)/bin/hello"},
    "autotools": {
        "configure.ac": "AC_INIT([h], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "bin_PROGRAMS = hello\n",
    },
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_build_systems(tree, system):
    files = {f"src/{name}": text for name, text in {**SYSTEMS[system], "hello.c": HELLO}.items()}
    tree.add("demo/hello", TOOLS, f"uses: {system}\ntests: [{{name: smoke, script: hello}}]", files=files)
    result = tree.build("demo/hello")
    assert (result.port()["package"]["files"], result.statuses()) == (["bin/hello"], {"smoke": "Pass"})


def test_an_option_can_assert_that_cmake_took_it(tree):
    lists = 'cmake_minimum_required(VERSION 3.20)\nproject(h NONE)\nset(FAST OFF CACHE BOOL "" FORCE)\ninstall(CODE "")'
    option = "uses: cmake\noptions: {FAST: {on: {args: -DFAST=ON, expect: {FAST: ON}}}}"
    tree.add("demo/a", TOOLS, option, files={"src/CMakeLists.txt": lists})
    tree.build("demo/a")
    failure = tree.build("demo/a", "--option", "FAST=ON", code=1).port()["failure"]
    assert failure["message"] == "an option expects FAST=ON, but CMake's cache has FAST=OFF"
    assert 'did you mean "FAST"' in tree.run("build", "demo/a", "--option", "FST=ON", code=2).stderr


def test_a_failure_prints_the_phase_the_deciding_line_and_the_log(tree):
    tree.add("demo/hello", C, COMPILE, files={"src/hello.c": "#include <absent.h>\n"})
    for _ in range(2):
        said = tree.run("build", "demo/hello", code=1).stdout
        assert "failed in build: hello.c:1:10: fatal error: absent.h: No such file or directory" in said
        path, line = re.search(r"log: (.+):(\d+)", said).groups()
        assert "absent.h: No such" in (tree.path / path).read_text().split("\n")[int(line) - 1]


def test_an_unknown_dependency_is_named(tree):
    tree.add("demo/a", "depends: {build: [libno-such-thing-dev]}")
    failure = tree.build("demo/a", code=1).port()["failure"]
    assert (failure["phase"], failure["kind"]) == ("pkg-depends", "unmet-dependency")
    assert "libno-such-thing-dev" in failure["message"]


TEXT = "".join(f"line {number}\n" for number in range(1, 10))


def patch(before="line 3", old="line 4", new="four", file="out"):
    return f"Why.\n--- {file}.orig\n+++ {file}\n@@ -2,5 +2,5 @@\n line 2\n {before}\n-{old}\n+{new}\n line 5\n line 6\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (patch(old="other"), "patch-out: hunk #1 of out does not apply"),
        (patch().replace(" line 2", " other"), "patch-out: hunk #1 of out does not apply without fuzz"),
        (patch(old="four", new="line 4"), "patch-out: hunk #1 of out is already applied"),
        (patch(file="gone"), "patch-out: hunk #1 is for gone, which is not in the source"),
        (patch(file="../../../../etc/passwd"), "patch-out: "),
        ("no patch at all\n", "patch-out: Only garbage"),
    ],
    ids=["fails", "fuzz", "applied", "no file", "outside", "garbage"],
)
def test_patches_are_strict(tree, text, message):
    tree.add("demo/a", files={"src/out": TEXT}, patches={"patch-out": text})
    failure = tree.build("demo/a", code=1).port()["failure"]
    assert failure["phase"] == "patch"
    assert failure["message"].startswith(message)


def test_patches_apply_in_order_and_as_windows_saves_them(tree):
    patches = {
        "patch-a": patch(),
        "patch-b": "\ufeff" + patch(old="four", new="IV").replace("\n", "\r\n"),
        "patch-b.orig": "x",
    }
    tree.add("demo/a", STAGE_OUT, files={"src/out": TEXT}, patches=patches)
    assert tree.build("demo/a").installed("share/a/out") == TEXT.replace("line 4", "IV")


def test_check_plist(tree):
    plist = "share/a/out  \n%%DOCS%%share/a/manual\n"
    folder = tree.add("demo/a", "options: {DOCS: {}}", STAGE_OUT, files={"src/out": "", "pkg-plist": plist})
    tree.build("demo/a")
    assert "Error: Missing: share/a/manual" in tree.build("demo/a", "--option=DOCS=on", code=1).log()
    (folder / "pkg-plist").write_text("")
    assert "Error: Orphaned: share/a/out" in tree.build("demo/a", code=1).log()
    assert "Orphaned: share/a/out" in tree.run("check-plist", "demo/a", code=1).stdout


FAULTS = {
    "prefix": ('install -D -m 644 main.c "$DESTDIR/etc/a"', "/etc/a lies outside the prefix /usr/local"),
    "modes": (
        'install -m 4755 main.c "$TO/a"; install -m 666 main.c "$TO/b"',
        "bin/a is set-id (mode 4755) (and 1 more)",
    ),
    "links": ('ln -s /usr/bin/sh "$TO/a"; ln -s a "$TO/b"; ln -s gone "$TO/c"', "bin/c is a broken link to gone"),
    "rpath": ('cc main.c -Wl,-rpath,lib -o "$TO/a"', 'bin/a has the bad RPATH "lib"'),
    "build-paths": ('echo "$DESTDIR" > "$TO/a"', "bin/a holds the build path /construction/demo/a/stage"),
    "libraries": (
        'cc -shared main.c -o libgone.so; cc main.c -Wl,--no-as-needed -L. -lgone -o "$TO/a"',
        "bin/a needs libgone.so, which no dependency provides",
    ),
}


@pytest.mark.parametrize("check", FAULTS)
def test_stage_qa(tree, check):
    script, message = FAULTS[check]
    stage = f'stage:\n  script: |\n    TO="$DESTDIR$PREFIX/bin"; mkdir -p "$TO"; {script}'
    tree.add("demo/a", C, stage, files={"src/main.c": HELLO})
    assert tree.build("demo/a", code=1).port()["failure"]["message"] == f"stage-qa: {message}"
    tree.add("demo/a", C, stage, f"qa: {{{check}: it is meant}}", files={"src/main.c": HELLO})
    assert f"[{check}]: it is meant" in tree.build("demo/a").log()


def test_a_run_is_a_repository_and_each_package_has_its_bill_of_materials(tree, monkeypatch):
    from harness import Workspace
    from harness.engines.protocol import Job, Mount
    from harness.jail.jobs import ENV

    library = 'cc -shared -fPIC -o libanswer.so a.c; install -D libanswer.so "$DESTDIR$PREFIX/lib/libanswer.so"'
    tree.add("devel/answer", C, f"stage: {{script: '{library}'}}", files={"src/a.c": "int answer(void) { return 42; }"})
    tree.add(
        "demo/ask",
        "depends: {build: [gcc, libc6-dev, devel/answer]}",
        """stage: {script: 'cc a.c -lanswer -o ask; install -D ask "$DESTDIR$PREFIX/bin/ask"'}""",
        "tests: [{name: links, script: ask}]",
        files={"src/a.c": "int answer(void); int main(void) { return answer() != 42; }"},
    )
    result = tree.build("demo/ask")
    bill = (result.folder / result.port()["package"]["sbom"]).read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(bill) is None
    assert {"gcc", "libc6", "port-answer"} <= {part["name"] for part in json.loads(bill)["components"]}

    monkeypatch.setenv("HARNESS_CACHE", tree.env["HARNESS_CACHE"])
    script = """echo 'deb [trusted=yes] copy:/mnt/packages ./' > /etc/apt/sources.list
    apt-get -o APT::Sandbox::User=root update; apt-get -y -o APT::Sandbox::User=root install port-ask; /usr/local/bin/ask"""
    jail = Workspace(engine="bwrap").open_jail()
    mounts, said = (Mount(result.folder / "packages", "/mnt/packages"),), bytearray()
    job = Job(root=jail.base.root, argv=("sh", "-ec", script), env=ENV, mounts=mounts)
    assert jail.engine.make_layer("apt-test", job, said.extend), said.decode()


def test_a_terminal_gets_a_live_display(tree):
    tree.add("demo/a", "build: {script: 'echo \"[3/4] x\"; sleep 1'}")
    ours, theirs = pty.openpty()
    process = tree.start("build", "demo/a", stderr=theirs, env={"TERM": "xterm", "COLUMNS": "100"})
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError, match="Input/output"):
        while True:
            shown += os.read(ours, 4096)
    assert process.wait() == 0
    assert re.search(rb"demo/a.*build.*3/4", shown)
    assert b"\x1b[" in shown
