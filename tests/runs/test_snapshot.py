"""What was hashed is what runs, and a run shows others no more than its inputs."""

import os
import subprocess

import pytest

from tests.support.servers import wait_until
from tests.support.tree import STAGE_OUT, C, distinfo, tarball, write

GATE = "echo waiting; until [ -e go ]; do sleep 0.05; done; rm go"
TEST = "tests: [{name: t, script: 'sh \"$TESTSDIR/t\"'}]"


def edited_meanwhile(tree, folder, files, *words):
    """Build, and change the files while a script waits."""
    process = tree.start("build", *words, "--json")
    wait_until(lambda: any("waiting" in log.read_text() for log in tree.path.glob("logs/*/*.log")))
    write(folder, files)
    for source in tree.cache.glob("scratch/*/**/src"):
        if "recipes" not in source.parts:
            (source / "go").touch()
    return tree.finish(process)


@pytest.mark.parametrize("files", [{"tests/t": "true"}, {"baselines/all-fails.txt": "t,Fail\n"}])
def test_an_edit_during_a_run_changes_neither_its_verdict_nor_the_cached_one(tree, files):
    before = {"tests/t": "false", "baselines/all-fails.txt": ""}
    suite = f"tests: [{{name: t, setup: '{GATE}', script: 'sh \"$TESTSDIR/t\"'}}]"
    folder = tree.add("demo/a", suite, files=before)
    process = tree.start("build", "demo/a", "--json")
    source = wait_until(lambda: next(tree.cache.glob("scratch/*/*/src"), None))
    write(folder, files)
    (source / "go").touch()
    while process.poll() is None:  # a retry has a tree of its own
        subprocess.run(
            ["find", tree.cache / "scratch", "-maxdepth", "3", "-name", "src", "-execdir", "touch", "src/go", ";"],
            capture_output=True,
        )
    result = tree.finish(process)
    assert (result.code, result.statuses()) == (1, {"t": "Fail"})
    assert (result.folder / "tree/recipes/demo/a/tests/t").read_text() == "false"


def test_a_port_is_read_when_the_run_starts_and_not_when_its_turn_comes(tree):
    tree.add("demo/low", f"build: {{script: '{GATE}'}}")
    folder = tree.add("demo/a", "depends: {build: demo/low}", STAGE_OUT, files={"src/out": "first"})
    result = edited_meanwhile(tree, folder, {"src/out": "second", "recipe.yaml": "broken: ["}, "demo/a")
    assert result.installed("share/a/out") == "first"
    assert "demo/low" in (result.folder / "tree/recipes/demo/a/recipe.yaml").read_text()


@pytest.mark.parametrize("flag", ["--force", "--no-cache"])
def test_tests_see_the_tree_that_this_build_made(tree, flag):
    build = "build: {script: 'date +%s%N | tee stamp'}"
    tree.add("demo/a", build, "tests: [{name: t, script: 'echo saw $(cat stamp); false'}]")
    first, second = tree.build("demo/a", code=1), tree.build("demo/a", flag, code=1)
    assert first.port()["package"]["sha256"] == second.port()["package"]["sha256"]
    stamp = second.test("t")["message"].partition("saw ")[2].split()[0]
    assert f"\n{stamp}\n" in second.log()


def test_no_cache_keeps_nothing_though_its_ports_need_each_other(tree):
    tree.add("demo/low", "build: {script: echo low > out}", STAGE_OUT)
    test = "tests: [{name: t, script: 'cat out $PREFIX/share/low/out $PREFIX/share/a/out'}]"
    tree.add("demo/a", "depends: {lib: demo/low}\nbuild: {script: cp $PREFIX/share/low/out .}", STAGE_OUT, test)
    assert tree.build("--all", "--no-cache").statuses() == {"t": "Pass"}
    kept = {home.parent.name for home in tree.cache.glob("entries/*/*") if not home.parent.is_symlink()}
    assert kept <= {"identities"}


def test_what_a_failed_stage_found_does_not_reach_the_resumed_package(tree):
    faulty = "stage: {script: 'install -D -m 4755 a.out $DESTDIR$PREFIX/bin/a'}"
    files = {"src/a.c": "int main(void) { return 0; }", "src/out": ""}
    tree.add("demo/a", C, "build: {script: cc a.c}", faulty, files=files)
    assert tree.build("demo/a", code=1).port()["failure"]["phase"] == "stage"
    tree.add("demo/a", C, "build: {script: cc a.c}", STAGE_OUT, files=files)
    resumed = tree.build("demo/a")
    assert (resumed.phases()["build"], resumed.port()["package"]["libraries"]) == ("cached", [])
    assert resumed.package().read_bytes() == tree.build("demo/a", "--force").package().read_bytes()


def test_a_resumed_build_checks_what_it_needs_to_run(tree):
    tree.add("demo/a", "stage: {script: 'false'}")
    tree.build("demo/a", code=1)
    tree.add("demo/a", "depends: {run: libno-such-thing}")
    assert tree.build("demo/a", code=1).port()["failure"]["phase"] == "run-depends"


def test_no_secret_of_a_source_reaches_any_output_and_scripts_stay_as_they_are(tree, web):
    data = tarball({"out": ""})
    url = web.add("/a.tgz?ref=v1&private_token=SECRET1", data).replace("://", "://me:SECRET2@")
    script = "echo ssh://git@example.org/a http://user@example.org/b > out"
    recipe = f"# was https://me:SECRET3@example.org/a\nsource: [{{url: '{url}'}}]\nbuild: {{script: '{script}'}}"
    tree.add("demo/a", recipe, STAGE_OUT, files={"distinfo": distinfo("a.tgz", data)})
    result = tree.build("demo/a")
    control = subprocess.run(["dpkg-deb", "--ctrl-tarfile", result.package()], capture_output=True, check=True).stdout
    outputs = [result.text.encode(), control, *(p.read_bytes() for p in result.folder.rglob("*") if p.is_file())]
    assert [text for text in outputs if b"SECRET" in text] == []
    kept = (result.folder / "tree/recipes/demo/a/recipe.yaml").read_text()
    assert script in kept
    assert f"{web.url}/a.tgz?ref=v1" in kept
    assert "identical" in tree.run("reproduce", result.folder).stdout


def test_a_run_never_writes_to_a_recipe_that_is_a_link(tree, web):
    data = tarball({"out": ""})
    url = web.add("/a.tgz", data).replace("://", "://me:SECRET@")
    folder = tree.add("demo/a", f"source: [{{url: '{url}'}}]", files={"distinfo": distinfo("a.tgz", data)})
    (folder / "recipe.yaml").rename(folder / "real.yaml")
    (folder / "recipe.yaml").symlink_to(folder / "real.yaml")
    text = (folder / "real.yaml").read_text()
    kept = tree.build("demo/a").folder / "tree/recipes/demo/a/recipe.yaml"
    assert ((folder / "recipe.yaml").read_text(), kept.is_symlink(), "SECRET" in kept.read_text()) == (
        text,
        False,
        False,
    )


@pytest.mark.parametrize("source", ["src", "."])
def test_a_run_copies_only_inputs(tree, source):
    private = {
        ".env": "SECRET",
        "recipe.yaml~": "SECRET",
        ".recipe.yaml.swp": "SECRET",
        "baselines/all-fails.txt~": "SECRET",
    }
    inputs = {"src/out": "", "files/f": "", "tests/t": "true", "baselines/all-fails.txt": ""}
    tree.add(
        "demo/a", f"source: [{{path: {source}}}]", TEST, files=private | inputs, patches={"patch-a.orig": "SECRET"}
    )
    result = tree.build("demo/a")
    kept = {str(path.relative_to(result.folder / "tree")) for path in result.folder.glob("tree/**/*") if path.is_file()}
    assert kept == {f"recipes/demo/a/{name}" for name in (*inputs, "recipe.yaml", "recipe.lock")}
    assert b"SECRET" not in subprocess.run(["dpkg-deb", "--ctrl-tarfile", result.package()], capture_output=True).stdout


def test_a_runs_files_follow_the_users_umask(tree):
    tree.add(
        "demo/a",
        "spirv: {install: share/a, shaders: [{sources: a.comp}]}",
        files={"src/a.comp": "#version 450\nvoid main() {}\n"},
    )
    usual, strict = tree.build("demo/a"), tree.build("demo/a", "--force", umask=0o077)
    assert strict.package().read_bytes() == usual.package().read_bytes()
    assert [path for path in (strict.folder, *strict.folder.rglob("*")) if os.stat(path).st_mode & 0o077] == []


def test_only_green_ports_are_in_a_runs_index(tree):
    tree.add("demo/good", TEST, files={"tests/t": "true"})
    tree.add("demo/bad", TEST, files={"tests/t": "false"})
    index = (tree.build("--all", code=1).folder / "packages/Packages").read_text()
    assert ("port-good" in index, "port-bad" in index) == (True, False)


def test_a_plain_lock_keeps_what_is_pinned_for_other_options(tree):
    tree.add("demo/a", "options: {C: {on: {depends: {build: [gcc, libc6-dev]}}}}")
    tree.run("lock", "demo/a", "--option=C=ON")
    tree.run("lock", "demo/a")
    for words in ([], ["--option=C=ON"]):
        tree.build("demo/a", "--locked", *words)


def test_a_link_among_the_tests_stays_a_link_where_they_are_a_part_of_the_source(plain_tree, workspace):
    build = "build: {script: readlink tests/t > out}"
    folder = plain_tree.add("demo/a", "source: [{path: .}]", build, STAGE_OUT, files={"t": "", "tests/other": ""})
    (folder / "tests/t").symlink_to("../t")
    assert workspace.installed(workspace.build(), "share/a/out") == "../t\n"


def test_a_locale_without_utf_8_changes_nothing(tree):
    tree.add("demo/a", "build: {script: 'cat é > out; echo ü >> out'}", STAGE_OUT, files={"src/é": "ë"})
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert tree.build("demo/a", env=ascii_only).installed("share/a/out") == "ëü\n"
    assert tree.build("demo/a").port()["status"] == "cached"
    assert tree.run("reproduce", "latest", "--json", env=ascii_only).json["reproducible"]
