"""Flavors and bases, in real roots."""

import hashlib
import shutil
import subprocess

import pytest

from harness.jail.base import BaseRecord
from harness.jail.providers.apt.settings import host_settings
from harness.store.cache import Cache
from tests.support.tree import STAGE_OUT, TOOLS, TOP, C, write

FAULTS = """#include <stdlib.h>
#include <string.h>
volatile int big = 2147483647;
char *volatile block;
int fault(const char *which) {
    block = malloc(4);
    if (!strcmp(which, "heap")) block[strlen(which)] = 1;
    if (!strcmp(which, "overflow")) big += 1;
    for (int i = 0; i < 9 && !strcmp(which, "leak"); i++) block = malloc(77);
    free(block);
    return 0;
}
"""
MAIN = "int fault(const char *);\nint main(int count, char **words) { return fault(words[count - 1]); }\n"
SOURCES = {"src/faults.c": FAULTS, "src/main.c": MAIN}
INSTALL = "install -D -s prog $(DESTDIR)/usr/local/bin/prog"
# Each of these passes over the variables, or strips what it installs.
SYSTEMS = {
    "make": {"src/Makefile": f"CC = gcc\nCFLAGS = -O2\nprog:\n\t$(CC) $(CFLAGS) -s *.c -o $@\ninstall:\n\t{INSTALL}\n"},
    "cmake": {
        "src/CMakeLists.txt": "project(p C)\nset(CMAKE_C_FLAGS -O1)\nadd_executable(prog main.c faults.c)\n"
        "install(TARGETS prog)\n"
    },
    "meson": {
        "src/meson.build": "project('p', 'c')\nfaults = shared_library('faults', 'faults.c', install: true)\n"
        "executable('prog', 'main.c', link_with: faults, install: true)\n"
    },
    "autotools": {
        "src/configure.ac": "AC_INIT([p],[1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_OUTPUT(Makefile)\n",
        "src/Makefile.am": "bin_PROGRAMS = prog\nprog_SOURCES = main.c faults.c\n",
    },
}
VENDORS = "Package: vendor-sdk\nVersion: 1\nArchitecture: all\nMaintainer: a vendor\nDescription: its kit\n"
SUITE = "{name: faults, vulkan: none, list: 'printf \"%s\\n\" none heap overflow leak', script: 'prog $1 || true'}"


def by_name(result):
    return {port["configuration"]: port for port in result.json["ports"]}


def assert_caught(port):
    tests = {test["name"]: test for test in port["tests"]}
    assert {name: test["status"] for name, test in tests.items()} == dict.fromkeys(tests, "Fail") | {"none": "Pass"}
    assert "heap-buffer-overflow" in tests["heap"]["message"] or "insufficient-object-size" in tests["heap"]["message"]
    assert "signed-integer-overflow" in tests["overflow"]["message"] and "leaked" in tests["leak"]["message"]
    for name, line in (("heap", 7), ("overflow", 8), ("leak", 9)):
        assert f"faults.c:{line}" in tests[name]["backtrace"] and "main.c:2" in tests[name]["backtrace"]


def test_a_report_fails_a_test_that_passes_over_it_and_the_build_can_be_entered_and_repeated(tree):
    tree.add("demo/p", "uses: make", TOOLS, f"tests: [{SUITE}]", files=SOURCES | SYSTEMS["make"])
    result = tree.build("demo/p", "--flavor=gcc", "--flavor=ubsan+asan", "--memory=1G", code=1)
    assert {test["status"] for test in by_name(result)[""]["tests"]} == {"Pass"}
    assert_caught(by_name(result)["asan+ubsan"])
    shell = tree.run("shell", "demo/p", "--run=latest", "-c", "prog overflow", code=1)
    assert "runtime error: signed integer overflow" in shell.text
    assert "identical" in tree.run("reproduce", result.package()).stdout


def test_a_flavor_that_was_ignored_is_red(tree):
    script = "/usr/bin/gcc main.c faults.c -o prog"
    tree.add("demo/build", C, f"build: {{script: {script}}}", files=SOURCES)
    tree.add("demo/flags", C, "build: {script: cc -fno-sanitize=all main.c faults.c -o prog}", files=SOURCES)
    tree.add("demo/setup", C, f"tests: [{{name: t, vulkan: none, setup: {script}, script: 'true'}}]", files=SOURCES)
    tree.add("demo/waived", C, f"build: {{script: {script}}}", "qa: {flavor: a tool of the build}", files=SOURCES)
    empty = "echo 'int main(void) { return 0; }' | cc -xc - -o prog"
    tree.add("demo/nothing-to-check", C, f"build:\n  script: {empty}")
    result = tree.build("--all", "--flavor=ubsan", code=1)
    for origin in ("demo/build", "demo/flags"):
        assert "$WRKSRC/prog was compiled without ubsan" in result.port(origin)["failure"]["message"]
    assert "src/prog was compiled without ubsan" in result.port("demo/setup")["suites"][0]["error"]
    assert result.port("demo/waived")["failure"] is result.port("demo/nothing-to-check")["failure"] is None


@pytest.mark.long
@pytest.mark.parametrize("flavor", ["asan+ubsan", "clang+asan+ubsan"])
def test_each_build_system_takes_the_flavor(tree, flavor):
    for name, files in SYSTEMS.items():
        tree.add(f"demo/{name}", f"uses: {name}", TOOLS, f"tests: [{SUITE}]", files=SOURCES | files)
    for port in tree.build("--all", f"--flavor={flavor}", code=1).json["ports"]:
        assert port["tests"], port["failure"]
        assert_caught(port)


@pytest.mark.long
@pytest.mark.parametrize("flavor", ["asan", "clang+asan"])
def test_python_checks_a_sanitized_module_and_a_drivers_leaks_do_not_count(tree, flavor):
    module = 'extern "C" int thrower() { try { throw 1; } catch (int) { return 0; } }\n'
    tests = """import ctypes, pytest
module = ctypes.CDLL("libfaults.so")
@pytest.mark.parametrize("which", ["none", "heap"])
def test(which):
    assert module.thrower() == module.fault(which.encode()) == 0
"""
    shader = "#version 450\nvoid main() {}\n"
    tree.add(
        "demo/p",
        """
        depends: {build: [g++, cmake, ninja-build, libvulkan-dev, glslc]}
        build:
          script: |
            cc -c -fPIC faults.c && c++ -shared -fPIC faults.o module.cpp -o libfaults.so
            cc dispatch.c -lvulkan -o dispatch && glslc a.comp -o a.spv
        stage:
          script: install -D -t "$DESTDIR$PREFIX/lib" libfaults.so a.spv; install -D -t "$DESTDIR$PREFIX/bin" dispatch
        tests:
          - {name: module, runner: pytest, vulkan: none, args: [$TESTSDIR]}
          - {name: gpu, vulkan: required, script: dispatch /usr/local/lib/a.spv submit}
        """,
        files={
            **SOURCES,
            "src/module.cpp": module,
            "src/dispatch.c": (TOP / "tests/suites/dispatch.c").read_text(),
            "src/a.comp": shader,
            "tests/test_module.py": tests,
        },
    )
    result = tree.build("demo/p", f"--flavor={flavor}", "--check=all", code=1)
    red = [test for test in result.port()["tests"] if test["status"] != "Pass"]
    assert len(result.port()["tests"]) == 4 and [test["name"].rpartition("[")[2] for test in red] == ["heap]"], red
    assert "heap-buffer-overflow" in red[0]["message"] and "faults.c:7" in red[0]["backtrace"]


@pytest.mark.long
def test_diff_explains_what_only_the_newer_compiler_refuses(tree):
    tree.add("demo/p", C, "build: {script: cc a.c -o a}", files={"src/a.c": 'int main(void) { return !puts(""); }\n'})
    summary = tree.run("build", "demo/p", "--base=bookworm", "--base=trixie", code=1).stdout
    command = next(line for line in summary.splitlines() if "harness diff" in line).partition("harness ")[2]
    first_screen = "\n".join(tree.run(*command.split(), code=1).stdout.splitlines()[:12])
    assert "implicit declaration of function" in first_screen
    assert "input: compiler gcc 12." in first_screen and "-> gcc 14." in first_screen
    tree.run("lock", "demo/p", "--base=bookworm")
    assert [path.name for path in (tree.path / "recipes/demo/p").glob("*.lock")] == ["recipe@bookworm.lock"]
    tree.build("demo/p", "--base=bookworm", "--locked")
    assert {"bookworm", "trixie"} <= {base["name"] for base in tree.run("jail", "list", "--json").json["jails"]}


@pytest.mark.long
def test_an_image_brings_its_own_sources(tree, docker_client, tmp_path):
    """Debian with a vendor's flat repository stands for a derived system."""
    tree.run("jail", "update", "bookworm")
    write(tmp_path / "deb", {"DEBIAN/control": VENDORS, "usr/share/vendor": "from the vendor\n"})
    (repository := tmp_path / "top/srv/vendor").mkdir(parents=True)
    subprocess.run(["dpkg-deb", "--build", tmp_path / "deb", repository / "vendor.deb"], check=True)
    data = (repository / "vendor.deb").read_bytes()
    index = f"{VENDORS}Filename: ./vendor.deb\nSize: {len(data)}\nSHA256: {hashlib.sha256(data).hexdigest()}\n"
    sources = f"deb {host_settings().mirror} bookworm main\ndeb [trusted=yes] file:/srv/vendor ./\n"
    clean = 'Dir::Cache::pkgcache ""; Dir::Cache::srcpkgcache ""; APT::Update::Post-Invoke { "false"; };\n'
    added = {
        "srv/vendor/Packages": index,
        "etc/apt/sources.list.d/own.list": sources,
        "etc/apt/apt.conf.d/docker-clean": clean,
    }
    write(tmp_path / "top", added)
    cache = Cache(tree.cache.parent)
    shutil.copy(cache.find("bases", cache.peek("jails", "bookworm", BaseRecord).key) / "base.tar", tmp_path)
    subprocess.run(["tar", "-rf", "base.tar", "-C", "top", "./srv/vendor/vendor.deb", *added], cwd=tmp_path, check=True)
    docker_client.api.import_image_from_file(str(tmp_path / "base.tar"), "harness-test-derived", "1")

    tree.add("demo/p", "depends: {build: [vendor-sdk]}", "build: {script: cp /usr/share/vendor out}", STAGE_OUT)
    base = "--base=harness-test-derived:1"
    assert "needs Docker or Podman" in tree.run("build", "demo/p", base, code=2).stderr
    tree.env["HARNESS_ENGINE"] = "auto"
    try:
        tree.run("lock", "demo/p", base)
        result = tree.build("demo/p", base, "--locked")
        assert result.port()["configuration"] == "harness-test-derived=1"
        assert result.installed("share/p/out") == "from the vendor\n"
        assert "identical" in tree.run("reproduce", "latest").stdout
    finally:
        tree.run("jail", "remove", "harness-test-derived:1", code=None)
    assert "which this machine has not used" in tree.run("reproduce", "latest", code=2).stderr
