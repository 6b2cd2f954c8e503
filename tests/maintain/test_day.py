import pytest
import yaml

from harness.jail.locks import read_lock
from tests.support.tree import STAGE_OUT, tarball, write

MAKEFILE = "hello:\ninstall:\n\tinstall -D hello $(DESTDIR)$(PREFIX)/bin/hello\n"
BROKEN = 'int main(void)\n{\n    puts("hello");\n    return 0;\n}\n'


def test_a_maintainers_day(tree, web):
    url = web.add("/hello-1.9.tar.gz", tarball({"Makefile": MAKEFILE, "hello_main.c": "", "hello.c": BROKEN}))
    tree.run("new", "demo/hello", url)
    recipe = tree.path / "recipes/demo/hello/recipe.yaml"
    assert yaml.safe_load(recipe.read_text())["uses"] == "make"
    assert "exists already" in tree.run("new", "demo/hello", url, code=2).stderr
    (recipe.parent / "distinfo").unlink()
    tree.run("makesum", "demo/hello")
    recipe.write_text(
        recipe.read_text().replace("version: 1.9", "version: 1.9  # keep me\nrevision: 2")
        + "tests: [{name: smoke, script: hello}]\n"
    )
    assert "implicit declaration" in tree.build("demo/hello", code=1).port()["failure"]["message"]

    assert (
        tree.run("shell", "demo/hello", "-c", "pwd; echo aside >&2; exit 7", code=7).stdout
        == "/construction/demo/hello/src\n"
    )
    tree.run("shell", "demo/hello", "-c", "sed -i '1i #include <stdio.h>' hello.c")
    tree.run("shell", "demo/hello", "-c", "make")
    tree.build("demo/hello", code=1)
    assert "written: patches/demo/hello/patch-hello.c" in tree.run("makepatch", "demo/hello").stdout
    patch = tree.path / "patches/demo/hello/patch-hello.c"
    assert patch.read_text().startswith("--- hello.c.orig\n+++ hello.c\n@@ -1,3 +1,4 @@\n+#include <stdio.h>\n")

    patch.write_text("It lacks a header.\n\n" + patch.read_text())
    tree.run("shell", "demo/hello", "-c", "sed -i s/hello/hi/ hello.c; echo '/* x */' > hello_main.c")
    tree.run("makepatch", "demo/hello")
    assert sorted(path.name for path in patch.parent.iterdir()) == ["patch-hello.c", "patch-hello__main.c"]
    assert patch.read_text().startswith("It lacks a header.\n\n--- hello.c.orig")
    assert "+#include <stdio.h>" in patch.read_text()

    tree.run("makeplist", "demo/hello")
    assert (recipe.parent / "pkg-plist").read_text() == "bin/hello\n"
    assert tree.build("demo/hello").test("smoke")["message"] == "hi"

    web.add("/", b'<a href="hello-1.9.tar.gz"></a><a href="hello-1.10.tar.gz"></a><a href="hello-2.0rc1.tar.gz"></a>')
    web.add(
        "/hello-1.10.tar.gz",
        tarball({"Makefile": MAKEFILE, "hello.c": "#include <stdio.h>\n" + BROKEN.replace("hello", "hi")}),
    )
    write(recipe.parent, {"baselines/all-fails.txt": "smoke/gone,Fail\n"})
    assert "demo/hello: 1.9 -> 1.10" in tree.run("outdated").stdout
    stale = tree.run("outdated", "demo/hello", "--update", "--json").json["ports"][0]["stale"]
    assert [(item["kind"], item["text"].partition(":")[0]) for item in stale] == [
        ("patch", "patch-hello.c"),
        ("baseline", "baselines/all-fails.txt"),
    ]
    assert "version: 1.10  # keep me\nrevision: 0\n" in recipe.read_text()
    for path in patch.parent.iterdir():
        path.unlink()
    assert tree.build("demo/hello").port()["version"] == "1.10"


def test_an_update_lists_a_stale_exclusion_and_a_failed_one_changes_nothing(tree, web):
    shader = "#version 450\nvoid main() {}\n"
    web.add("/a-1.0.tgz", tarball({"a.comp": shader, "old.comp": ""}))
    web.add("/a-2.0.tgz", tarball({"a.comp": shader}))
    spirv = "spirv: {shaders: [{sources: '*.comp', files: [{match: old.comp, exclude: empty}]}]}"
    folder = tree.add("demo/a", f"source: [{{url: '{web.url}/a-${{version}}.tgz'}}]", spirv)
    tree.run("makesum", "demo/a")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    tree.run("outdated", "demo/a", "--update", "--to=3.0", code=1)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert (
        "stale exclusion: the shader rule for old.comp" in tree.run("outdated", "demo/a", "--update", "--to=2.0").stdout
    )


def test_a_shell_opens_at_any_phase(tree, engine):
    steps = "configure: {script: echo configured > out, env: {ONLY: here}}\nbuild: {script: echo built >> out}"
    tree.add("demo/a", steps, STAGE_OUT)
    assert tree.run("shell", "demo/a", "--phase=configure", "-c", "cat out; echo $ONLY").stdout == "configured\nhere\n"
    assert tree.run("shell", "demo/a", "--phase=build", "-c", "cat out; echo $ONLY").stdout == "configured\nbuilt\n\n"


def test_a_shell_with_a_driver(tree):
    tree.add("demo/a", STAGE_OUT, files={"src/out": "installed\n"})
    said = tree.run(
        "shell", "demo/a", "--driver=swiftshader", "-c", "cat $PREFIX/share/a/out; ls $VK_DRIVER_FILES"
    ).stdout
    assert said == "installed\nlibvk_swiftshader.so\nvk_swiftshader_icd.json\n"


def test_makeplist_keeps_what_still_holds(tree):
    plist = "@comment why\nbin/gone\n%%DOCS%%share/manual\n%%DATADIR%%/out\n"
    folder = tree.add(
        "demo/a",
        "options: {DOCS: {}}",
        STAGE_OUT + '  post: touch "$DESTDIR$PREFIX/new"',
        files={"src/out": "", "pkg-plist": plist},
    )
    tree.run("makeplist", "demo/a")
    assert (folder / "pkg-plist").read_text() == "@comment why\n%%DOCS%%share/manual\nnew\n%%DATADIR%%/out\n"


@pytest.mark.parametrize(
    ("path", "name", "version"),
    [
        ("a/hello-1.10.tar.gz", "hello", "1.10"),
        ("lib-foo2_1.0~rc1.orig.tar.xz", "lib-foo2", "1.0~rc1"),
        ("me/Widget/archive/refs/tags/v2.1.zip", "widget", "2.1"),
    ],
)
def test_new_reads_a_name_and_a_version_from_a_url(path, name, version):
    from harness.maintain.drafting.new import identify

    assert identify(f"http://example.org/{path}", None)[:2] == (name, version)


def test_a_shell_opens_where_a_test_failed(tree):
    good = "{name: good, script: 'true', env: {WHO: good}, workdir: absent-until-setup, setup: 'true'}"
    bad = "{name: bad, script: 'false', env: {WHO: bad}, workdir: sub, vulkan: required}"
    tree.add("demo/a", f"tests: [{bad}, {good}]", files={"src/sub/a": ""})
    tree.build("demo/a", "--driver=swiftshader", "-kbad", code=1)
    look = "echo $WHO $HARNESS_DRIVER ${PWD##*/}"
    assert tree.run("shell", "demo/a", "-c", look).stdout == "bad swiftshader sub\n"
    assert tree.run("shell", "demo/a", "--suite=good", "-c", look).stdout == "good src\n"
    assert 'did you mean "good"' in tree.run("shell", "demo/a", "--suite=god", code=2).stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["ftp://a.invalid/a-1.tgz"], "start it with http://"),
        (["http://[a/a-1.tgz"], "host or port"),
        (["http://a.invalid/a.tgz", "--version=v 1"], "not valid for --version"),
        (["http://a.invalid/v1.0.tgz"], "shows no name"),
        (["downloads/a-1.tar.gz"], "give file:///"),
    ],
)
def test_new_refuses_wrong_words_before_it_downloads(plain_tree, words, said):
    assert said in plain_tree.run("new", *words, code=2).stderr
    assert [path.name for path in plain_tree.path.rglob("*")] == ["recipes"]


def test_doctor_answers_for_the_engine_that_is_set(tree, tmp_path):
    env = {"HARNESS_ENGINE": "docker", "DOCKER_HOST": f"unix://{tmp_path}/absent"}
    assert "cannot build with docker" in tree.run("doctor", env=env, code=3).stdout


def test_locking_a_port_keeps_the_other_configurations_of_those_it_needs(tree):
    tree.add("demo/low", "options: {C: {on: {depends: {build: [gcc, libc6-dev]}}}}")
    tree.add("demo/high", "depends: {build: demo/low}")
    tree.run("lock", "demo/low", "--option=C=ON")
    tree.run("lock", "demo/high")
    assert sorted(read_lock(tree.path / "recipes/demo/low/recipe.lock").roots) == ["", "gcc libc6-dev"]
