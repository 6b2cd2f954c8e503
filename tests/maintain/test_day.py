import pytest
import yaml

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


FREEBSD = """PORTNAME=\tWidget
DISTVERSIONPREFIX=\tv
DISTVERSION=\t1.10
PORTREVISION=\t1
CATEGORIES=\tgraphics devel
COMMENT=\tDraws: widgets # a remark
BUILD_DEPENDS=\tglslang:graphics/glslang \\
\t\t${LOCALBASE}/include/odd.h:devel/odd
LIB_DEPENDS=\tlibvulkan.so:graphics/vulkan-loader
USES=\t\tcmake:testing compiler:c++17-lang qt:6
USE_GITHUB=\tyes
GH_ACCOUNT=\tsomeone
GH_PROJECT=\t${PORTNAME:tl}
GH_TUPLE=\tother:sub:abc123:sub/external/sub
CMAKE_ON=\tSHARED
CMAKE_TESTING_ON=\tTESTS
OPTIONS_DEFINE=\tPNG
OPTIONS_DEFAULT=\tPNG
PNG_CMAKE_BOOL=\tWITH_PNG
PNG_LIB_DEPENDS=\tlibpng.so:graphics/png
.if ${ARCH} == i386
CMAKE_OFF=\tSSE
.endif
post-install:
\t${RM} ${STAGEDIR}/x
.include <bsd.port.mk>
"""


def test_import(plain_tree, tmp_path):
    from harness.recipe.tree import load_port

    names = ("someone-widget-v1.10_GH0.tar.gz", "other-sub-abc123_GH0.tar.gz")
    sums = "".join(f"SHA256 ({name}) = {'a' * 64}\nSIZE ({name}) = 1\n" for name in names)
    write(
        tmp_path / "port",
        {
            "Makefile": FREEBSD,
            "distinfo": sums,
            "pkg-plist": "bin/w\n%%PNG%%lib/p\n",
            "files/patch-a.c": "@@ -1 +1 @@\n",
        },
    )
    plain_tree.add("graphics/glslang")
    left = plain_tree.run("import", tmp_path / "port", "--json").json["untranslated"]
    assert len(left) == 4
    assert all(any(words in note for note in left) for words in (".if ${ARCH}", "post-install", "devel/odd", "USES=qt"))
    port = load_port(plain_tree.path, "graphics/widget")
    assert (port.version, port.recipe.comment, port.recipe.source[1].into) == (
        "1.10_1",
        "Draws: widgets",
        "external/sub",
    )
    assert port.recipe.configure.args == ("-DSHARED=ON", "-DTESTS=ON", "-DWITH_PNG=ON")
    assert port.recipe.depends.lib == ("libpng-dev", "libvulkan-dev")
    assert "graphics/glslang" in port.recipe.depends.build
    assert (port.patch_folder / "patch-a.c").exists()
    plain_tree.run("lint", "graphics/widget", "--strict")


@pytest.mark.parametrize(
    ("path", "name", "version"),
    [
        ("a/hello-1.10.tar.gz", "hello", "1.10"),
        ("lib-foo2_1.0~rc1.orig.tar.xz", "lib-foo2", "1.0~rc1"),
        ("me/Widget/archive/refs/tags/v2.1.zip", "widget", "2.1"),
    ],
)
def test_new_reads_a_name_and_a_version_from_a_url(path, name, version):
    from harness.maintain.new import identify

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
