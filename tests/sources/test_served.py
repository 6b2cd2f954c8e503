"""Projects that download, built unchanged and with no network."""

import hashlib
import json
import re

import pytest

from harness.maintain.drafting.downloads import draft_downloads
from harness.store.cache import Cache
from tests.support.tree import STAGE_OUT, TOOLS, tarball, write
from tests.support.upstreams import Upstreams, commit

START = "cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\ninclude(FetchContent)\n"
DIFF = "--- a/word\n+++ b/word\n@@ -1 +1 @@\n-plain\n+patched\n"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def upstreams(web, tmp_path):
    return Upstreams(web, tmp_path)


@pytest.fixture
def project(tree):
    (tree.path / "recipes").rmdir()
    return tree


def drafted(project, tmp_path, uses):
    (tmp_path / "scratch").mkdir()
    draft = draft_downloads(project.path, Cache(tmp_path / "drafting"), tmp_path / "scratch")
    entries = "\n".join(("source:", *draft.lines))
    write(project.path, {"harness.yaml": f"name: p\nversion: 1.0\nuses: {uses}\n{TOOLS}{entries}\n"})
    return draft


def installed(project, *names):
    result = project.build()
    result.tree = project.path / ".harness"
    return [result.installed(f"share/{name}").strip() for name in names]


def paste(project, hint, old_entry):
    text = (project.path / "harness.yaml").read_text()
    write(project.path, {"harness.yaml": re.sub(old_entry, "", text) + hint.partition("\n")[2] + "\n"})


def test_cmake_gets_what_it_would_download_and_never_an_older_one(project, upstreams, web, tmp_path):
    inner = web.add("/inner/v1.tar.gz", tarball({"word": "plain\n"}))
    header = web.add("/one.h?key=looks-secret", b"single\n")
    lib = f"""{START}
        FetchContent_Declare(inner URL {inner} PATCH_COMMAND patch -p1 -i ${{CMAKE_CURRENT_SOURCE_DIR}}/word.diff)
        FetchContent_MakeAvailable(inner)
        install(FILES ${{inner_SOURCE_DIR}}/word version DESTINATION share)
        if(PROJECT_IS_TOP_LEVEL)
          FetchContent_Declare(testing URL {web.url}/absent.zip)
        endif()
    """
    upstreams.publish("lib", {"CMakeLists.txt": lib, "word.diff": DIFF, "version": "one"}, tag="v1")
    upstreams.publish("lib", {"version": "two"}, tag="v2")
    tool = upstreams.publish("tool", {"tool": "external"})
    own = f"""cmake_minimum_required(VERSION 3.25)
        include(FetchContent)
        FetchContent_Populate(one URL {header} DOWNLOAD_NO_EXTRACT ON)
        set(CMAKE_TOOLCHAIN_FILE ${{CMAKE_SOURCE_DIR}}/toolchain.cmake)
        project(p NONE)
        set(LIB_TAG v1)
        FetchContent_Declare(Lib GIT_REPOSITORY {upstreams.url("lib")} GIT_TAG ${{LIB_TAG}} GIT_SHALLOW ON
                             FIND_PACKAGE_ARGS NAMES Absent)
        FetchContent_MakeAvailable(Lib)
        include(ExternalProject)
        include(ExternalProject)
        ExternalProject_Add(tool GIT_REPOSITORY {upstreams.url("tool")} GIT_TAG {tool} CONFIGURE_COMMAND ""
                            BUILD_COMMAND "" INSTALL_COMMAND cp <SOURCE_DIR>/tool ${{CMAKE_BINARY_DIR}})
        install(FILES ${{one_SOURCE_DIR}}/one.h ${{CMAKE_BINARY_DIR}}/tool DESTINATION share)
    """
    commit(project.path, {"CMakeLists.txt": own, "toolchain.cmake": ""})
    draft = drafted(project, tmp_path, "cmake")
    assert (draft.names, draft.notes) == (("one", "lib", "inner", "tool"), ())
    project.edit("harness.yaml", "/one.h", "/one.h?key=looks-secret")
    assert installed(project, "version", "word", "one.h", "tool") == ["one", "patched", "single", "external"]

    project.edit("CMakeLists.txt", "LIB_TAG v1", "LIB_TAG v2")
    failure = project.build(code=1).port()["failure"]
    assert f"wants {upstreams.url('lib')} at v2" in failure["message"]
    assert failure["message"].endswith(f"but the recipe has {upstreams.url('lib')} at v1")
    paste(project, failure["hint"], r"  - git: \S+/lib.git\n(    .*\n)+")
    project.run("makesum")
    assert installed(project, "version") == ["two"]


def test_meson_gets_its_wraps_and_those_with_a_hash_need_no_entry(project, upstreams, web, tmp_path):
    def building(name, *more):
        return "\n".join((f"project('{name}')", f"install_data('word', rename: '{name}', install_dir: 'share')", *more))

    def wrap_file(name, data, more=""):
        url = web.add(f"/{name}.tgz", data)
        keys = f"source_url = {url}\nsource_filename = {name}.tgz\nsource_hash = {sha256(data)}\n"
        return f"[wrap-file]\ndirectory = {name}-1\n{keys}{more}"

    inner = wrap_file("inner", tarball({"word": "nested", "meson.build": building("inner")}, "inner-1"))
    overlay = tarball({"meson.build": building("zip", "subproject('inner')"), "subprojects/inner.wrap": inner}, "zip-1")
    patch = f"patch_url = {web.add('/p.tgz', overlay)}\npatch_filename = p.tgz\npatch_hash = {sha256(overlay)}\n"
    first = upstreams.publish("lib", {"word": "plain\n"}, tag="v1")
    upstreams.publish("lib", {"more": "2"}, tag="v2")
    lib = f"[wrap-git]\nurl = {upstreams.url('lib')}\nrevision = v1\npatch_directory = lib\ndiff_files = word.diff\n"
    files = {
        "meson.build": "project('p')\nsubproject('zip')\nsubproject('lib')\n",
        "subprojects/zip.wrap": wrap_file("zip", tarball({"word": "zipped"}, "zip-1"), patch),
        "subprojects/lib.wrap": "[wrap-redirect]\nfilename = own/subprojects/lib.wrap\n",
        "subprojects/own/meson.build": "project('own')",
        "subprojects/own/subprojects/lib.wrap": lib.replace("\n", "\r\n"),
        "subprojects/own/subprojects/packagefiles/lib/meson.build": building("lib"),
        "subprojects/own/subprojects/packagefiles/word.diff": DIFF,
        "subprojects/gone.wrap": wrap_file("gone", b"").replace("/gone.tgz", "/absent.tgz"),
    }
    commit(project.path, files)
    draft = drafted(project, tmp_path, "meson")
    assert [line for line in draft.lines if "serves" in line] == ["    serves: wrap:lib"]
    assert installed(project, "zip", "inner", "lib") == ["zipped", "nested", "patched"]
    (bill,) = project.path.glob(".harness/logs/latest/packages/*/*.cdx.json")
    parts = {part["bom-ref"]: part for part in json.loads(bill.read_text())["components"]}
    assert [name for name in parts if "wrap:" in name] == ["wrap:zip:zip.tgz", "wrap:zip:p.tgz", "wrap:inner:inner.tgz"]
    assert parts["wrap:zip:p.tgz"]["hashes"][0]["content"] == sha256(overlay)
    assert parts[f"distfile:lib-{first}-alone.tar"]["version"] == first

    project.edit("subprojects/own/subprojects/lib.wrap", "v1", "v2")
    failure = project.build(code=1).port()["failure"]
    assert (
        failure["message"]
        == f"lib.wrap wants {upstreams.url('lib')} at v2, but the recipe has {upstreams.url('lib')} at v1"
    )
    assert "tag: v2\n" in failure["hint"]

    project.edit("subprojects/own/subprojects/lib.wrap", "v2", "v1")
    project.edit("meson.build", "'zip')", "'gone', required: false)")
    assert "/absent.tgz: HTTP 404" in project.build(code=1).port()["failure"]["message"]


def test_a_build_and_a_test_that_try_the_network_are_told_what_to_declare(tree, web):
    address = web.url.replace("//", "//me:hunter2@")
    lists = f"{START}FetchContent_Declare(fmt GIT_REPOSITORY {address}/fmt.git GIT_TAG 11.0)\n"
    tree.add("demo/a", "uses: cmake", TOOLS, files={"src/CMakeLists.txt": lists + "FetchContent_MakeAvailable(fmt)"})
    wrap = f"[wrap-file]\nsource_url = {address}/z.tgz\nsource_filename = z.tgz\nsource_hash = {'1' * 64}\n"
    files = {"src/meson.build": "project('b')\nsubproject('z')", "src/subprojects/z.wrap": wrap}
    tree.add("demo/b", "uses: meson", TOOLS, files=files)
    script = f"import urllib.request\nMODEL = '{web.url}/model.bin'\nurllib.request.urlretrieve(MODEL)\n"
    suite = "tests: [{name: get, vulkan: none, depends: [python3], script: 'python3 /port/tests/get.py'}]"
    tree.add("demo/c", "build: {script: touch out}", STAGE_OUT, suite, files={"tests/get.py": script})
    result = tree.run("build", "demo/a", "demo/b", "demo/c", code=1)
    assert f"\n  - git: {web.url}/fmt.git\n    tag: 11.0\n    serves: cmake:fmt\n" in result.text
    assert f"wants {web.url}/z.tgz for z.wrap" in result.text and "wraps: true" in result.text
    assert f"- url: {web.url}/model.bin" in result.text
    assert "hunter2" not in result.text and web.requests == []


def test_a_port_gets_its_tarballs_wraps_in_the_fetch_phase_if_it_asks(tree, web):
    inner = tarball({"word": "wrapped", "meson.build": "project('z')\ninstall_data('word', install_dir: 'share')"}, "z")
    keys = f"source_url = {web.add('/z.tgz', inner)}\rsource_filename = z.tgz\rsource_hash = {sha256(inner)}"
    outer = tarball({"meson.build": "project('a')\nsubproject('z')", "subprojects/z.wrap": f"[wrap-file]\r{keys}"})
    source = f"source: [{{url: '{web.add('/a.tgz', outer)}', sha256: {sha256(outer)}, wraps: true}}]"
    tree.add("demo/a", "uses: meson", TOOLS, source)
    tree.build("demo/a", "--until", "fetch")
    assert tree.build("demo/a", "--offline").installed("share/word") == "wrapped"
