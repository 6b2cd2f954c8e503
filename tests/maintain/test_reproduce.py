import shutil

from tests.support.tree import STAGE_OUT, C, Tree, tarball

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
    packed = '  post: cd "$DESTDIR$PREFIX"; touch a; tar cf a.tar a; gzip a'
    tree.add("demo/a", "build: {script: 'date +built-%F > out'}", STAGE_OUT + packed)
    said = tree.run("reproduce", "demo/a", code=1).stdout
    assert "/usr/local/share/a/out: it holds the date or time of the build" in said
    assert "/usr/local/a.gz: it probably holds a time stamp" in said
    assert "/usr/local/a.tar: it probably holds times" in said


def test_a_package_rebuilds_after_the_tree_has_gone(tree, tmp_path, new_cache):
    odd = STAGE_OUT + '  post: touch "$DESTDIR$PREFIX/@odd"'
    tree.add("demo/low", "build: {script: echo low > out}", odd)
    tree.run("makeplist", "demo/low")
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
    script = "#!/bin/sh\necho half > out; echo 'a.c:1:1: error: no'; false"
    folder = tree.add("demo/a", "build: {script: $FILESDIR/make}", files={"files/make": script, "files/.hidden": ""})
    (folder / "files/make").chmod(0o755)
    # As in CI's zip file, modes and hidden files are lost.
    lossy = {"copy_function": shutil.copyfile, "ignore": shutil.ignore_patterns(".*")}
    downloaded = shutil.copytree(tree.build("demo/a", code=1).folder, tmp_path / "downloaded", **lossy)
    shutil.rmtree(tree.path)
    laptop = Tree(tmp_path / "laptop", tree.env | {"HARNESS_CACHE": new_cache()})
    (laptop.path / "recipes").rmdir()
    said = laptop.run("reproduce", downloaded, code=1).stdout
    assert "demo/a: fails again: failed in build: a.c:1:1: error: no" in said
    assert "(inputs): they were not the same: files/.hidden removed\n" in said
    assert laptop.run("shell", "demo/a", "--run", downloaded, "-c", "cat out").stdout == "half\n"


def test_a_run_in_which_a_dependency_failed(tree):
    tree.add("demo/low", "options: {X: {}}\nbuild: {script: 'echo $OPTION_X > out; false'}")
    tree.add("demo/high", "options: {X: {}}\ndepends: {build: demo/low}")
    tree.add("demo/other", "options: {X: {}}\nbuild: {script: 'echo $OPTION_X > out'}", STAGE_OUT)
    run = tree.build("demo/high", "demo/other", "--option=X=ON", code=1).folder
    verdicts = tree.run("reproduce", run, "--json", code=1).json["ports"]
    assert {v["origin"]: v["result"] for v in verdicts} == {"demo/low": "fails again", "demo/other": "identical"}
    assert "leave out --option" in tree.run("reproduce", run, "--option=X=OFF", code=2).stderr


def test_a_run_that_made_nothing_proves_nothing(tree):
    tree.add("demo/a")
    tree.build("demo/a", "--until=configure")
    assert "made no package" in tree.run("reproduce", "latest", "--json", code=2).json["error"]["message"]


def test_nothing_is_imported_from_the_current_folder(tree, web):
    web.add("/simple/a/", b'<a href="a-1.0.tar.gz">a-1.0.tar.gz</a>')
    web.add("/simple/a/a-1.0.tar.gz", tarball({"out": ""}))
    files = {f"{name}.py": "open('imported', 'w')" for name in ("argparse", "pip")}
    folder = tree.add("demo/a", "source: {pypi: a}", files=files)
    tree.program.insert(1, "-P")  # as the installed command is
    tree.run("makesum", "demo/a", cwd=folder, env={"PIP_INDEX_URL": f"{web.url}/simple"})
    assert "identical" in tree.run("reproduce", "demo/a", cwd=folder).stdout
    assert not (folder / "imported").exists()
