import shutil

from tests.support.tree import STAGE_OUT, C, Tree

PATCH = "--- out.orig\n+++ out\n@@ -1 +1 @@\n-a\n+b\n"


def test_a_port_reproduces_across_engines(tree, docker_client):
    tree.add(
        "demo/a",
        C,
        "build: {script: 'cc -g -c a.c -o out'}",
        STAGE_OUT,
        files={"src/a.c": "const char *made = __DATE__;"},
    )
    result = tree.run("reproduce", "demo/a", "--engine=auto", "--json")
    assert result.json["ports"][0]["result"] == "identical"
    assert "Building with bwrap" in result.stderr
    assert "Building with docker" in result.stderr


def test_a_port_that_embeds_the_date_is_caught(tree):
    tree.add("demo/a", "build: {script: 'date +built-%F > out'}", STAGE_OUT)
    said = tree.run("reproduce", "demo/a", code=1).stdout
    assert "/usr/local/share/a/out: it holds the date or time of the build" in said


def test_a_package_rebuilds_after_the_tree_has_gone(tree, tmp_path, new_cache):
    tree.add("demo/low", "build: {script: echo low > out}", STAGE_OUT)
    recipe = """
    depends: {lib: demo/low}
    options: {LOUD: {on: {env: {WORD: "020"}}}}
    build: {script: 'cat $PREFIX/share/low/out $FILESDIR/f >> out; echo $WORD $OPTION_LOUD >> out'}
    """
    tree.add(
        "apps/a",
        recipe,
        STAGE_OUT,
        files={"src/out": "a\n", "files/f": "f\n", "pkg-plist": "%%DATADIR%%/out\n"},
        patches={"patch-out": PATCH},
    )
    built = tree.build("apps/a", "--option=LOUD=ON")
    assert built.installed("share/a/out") == "b\nlow\nf\n020 ON\n"
    for name in ("recipes", "patches"):
        shutil.rmtree(tree.path / name)
    verdict = tree.run("reproduce", built.package(), "--json", env={"HARNESS_CACHE": new_cache()}).json["ports"][0]
    assert (verdict["result"], verdict["sha256"]) == ("identical", [built.port()["package"]["sha256"]])
    assert "cannot be read" in tree.run("reproduce", tmp_path / "absent.deb", code=2).stderr


def test_a_red_runs_folder_is_enough(tree, tmp_path, new_cache):
    tree.add("demo/a", "build: {script: 'echo half > out; echo \"a.c:1:1: error: no\"; false'}")
    downloaded = shutil.copytree(tree.build("demo/a", code=1).folder, tmp_path / "downloaded")
    shutil.rmtree(tree.path)
    laptop = Tree(tmp_path / "laptop", tree.env | {"HARNESS_CACHE": new_cache()})
    (laptop.path / "recipes").rmdir()
    assert (
        "demo/a: fails again: failed in build: a.c:1:1: error: no" in laptop.run("reproduce", downloaded, code=1).stdout
    )
    assert laptop.run("shell", "demo/a", "--run", downloaded, "-c", "cat out").stdout == "half\n"
