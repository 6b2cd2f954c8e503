import os
import random
import re

import pytest

from tests.editing.edited_project import BUILD_FILES, SOURCES, TESTS, Project, made, outcome
from tests.support.tree import TOOLS, write


def test_an_edit_builds_only_what_depends_on_it_whatever_the_build_files_declare(tree):
    project = Project(tree, "cmake")
    assert not project.build().port()["incremental"]

    was = (project.path / "part.c").stat()
    project.edit("part.c", "200", "201")
    os.utime(project.path / "part.c", ns=(was.st_atime_ns, was.st_mtime_ns))
    result = project.build()
    assert made(result) == {"part.c.o", "libpart.so"}
    assert result.port()["incremental"]
    assert result.port()["reason"].endswith("incremental, for part.c")
    assert (project.build().port()["status"], project.build().port()["incremental"]) == ("cached", True)

    project.edit("shared.h", "300", "301")
    result = project.build()
    assert made(result) == {"main.c.o", "demo", "a.spv"}
    assert "301" in result.installed("share/demo/a.spv")

    project.edit("c.comp", "600", "error")
    result = project.build(code=1)
    assert (result.port()["incremental"], made(result)) == (True, {"c.spv"})

    # The build spares this link, which a fresh one would fail in.
    project.edit("c.comp", "error", "601")
    project.edit("part.c", "part(", "other(")
    assert "undefined reference to `part'" in project.build(code=1).log()

    project.edit("part.c", "other(", "part(")
    project.edit("VERSION", "700", "701")
    result = project.build()
    assert result.port()["reason"].endswith("built afresh, since configuring depends on VERSION")
    assert (result.port()["incremental"], result.installed("share/demo/configured.txt")) == (False, "701")


def test_a_port_of_a_tree_is_built_incrementally_under_affected_alone(tree):
    files = {f"src/{name}": text for name, text in (SOURCES | BUILD_FILES["cmake"]).items()}
    tree.add("demo/a", "uses: cmake\n", TOOLS, TESTS, files=files)

    def patched(number, *flags):
        write(
            tree.path, {"patches/demo/a/patch-c.comp": f"--- c.comp.orig\n+++ c.comp\n@@ -1 +1 @@\n-600\n+{number}\n"}
        )
        return tree.build("demo/a", *flags)

    assert not patched(601, "--affected").port()["incremental"]
    result = patched(602, "--affected")
    assert (result.port()["incremental"], made(result)) == (True, {"c.spv"})
    assert result.installed("share/demo/c.spv") == "602\n"
    clean = patched(602).port()
    assert (clean["status"], clean["incremental"]) == ("built", False)
    (tree.path / "patches/demo/a/patch-c.comp").unlink()
    result = tree.build("demo/a", "--affected")
    assert (result.port()["incremental"], result.installed("share/demo/c.spv")) == (True, "600\n")


def test_an_incremental_build_is_never_shared_and_stands_for_no_clean_one(tree, tmp_path):
    tree.env["HARNESS_KEYS"] = str(tmp_path / "keys")
    tree.run("keys")
    project, shared = Project(tree, "make"), tmp_path / "shared"
    project.build("--shared-cache", shared)
    before = set(shared.rglob("*"))
    assert list(shared.glob("v1/builds/*"))
    project.edit("part.c", "200", "201")
    for status in ("built", "cached"):
        port = project.build("--shared-cache", shared).port()
        assert (port["status"], port["incremental"]) == (status, True)
    assert set(shared.rglob("*")) == before

    night = tree.run("nightly", "--no-update", "--json", cwd=project.path).port()
    assert (night["status"], night["incremental"]) == ("built", False)
    project.edit("part.c", "201", "202")
    assert not project.build("--force").port()["incremental"]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("all: log\nlog: FORCE\n\techo once >> log\nFORCE:\n", "the build changes log each time that it runs"),
        ("all: once\nonce:\n\tmkdir folder\n", "the kept tree failed to build, and perhaps not because of the edit"),
        ("all: stamp\nstamp:\n\tcp README side\n\ttouch stamp\n", "side depends on the edit, and the build did not"),
        ("all: plain\nplain:\n\tenv -i /bin/cp README plain\n", "plain is written by a program that cannot be"),
    ],
)
def test_a_build_that_cannot_be_repeated_in_its_tree_starts_afresh_and_says_why(tree, rule, reason):
    project = Project(tree, "make")
    project.edit("Makefile", "install:", rule + "install:")
    project.build("--no-test")
    project.edit("README", "800", "801")
    port = project.build("--no-test").port()
    assert (port["incremental"], f"built afresh, since {reason}" in port["reason"]) == (False, True), port["reason"]


@pytest.mark.long
def test_what_neither_make_nor_ccache_lists_is_brought_up_to_date(tree):
    project = Project(tree, "make")
    rules = "all: listed.spv embedded.spv stamp\nlisted.spv: l.c\n\tcc -MMD -isystem vendor -c $< -o l.o; strings l.o > $@\n"
    rules += "embedded.spv:\n\tcc -MD -c e.c -o e.o; strings e.o > $@\n"
    rules += "stamp:\n\tsh inner.sh; touch $@\ninner.spv:\n\techo $(WORD) > $@\n"
    project.edit("Makefile", "install:", rules + "install:")
    files = {"l.c": "#include <v.h>\n", "vendor/v.h": 'char v[] = "old word";\n', "e.c": "", "e.txt": "old word"}
    write(project.path, files | {"inner.sh": "make inner.spv WORD='old word'\n", "CMakeLists.txt": ""})
    found = {}
    for edited, product in (("vendor/v.h", "listed"), ("inner.sh", "inner"), ("e.txt", "embedded")):
        if product == "embedded":  # its word alone changes how ccache works
            write(project.path, {"e.c": r'asm(".data; .incbin \"e.txt\"");'})
            project.edit("Makefile", "-MMD", "-MD")
        project.commit()
        project.build("--no-test")
        project.edit(edited, "old word", "new word")
        found[product] = "new word" in project.build("--no-test").installed(f"share/demo/{product}.spv")
    assert found == {"listed": True, "inner": True, "embedded": True}


def _edit_at_random(project, chance):
    names = [name for name in SOURCES if name != "expand.sh" and (project.path / name).exists()]
    path, number = project.path / chance.choice(names), str(chance.randrange(100, 1000))
    data = sorted((project.path / "data").glob("*"))
    match chance.choice(["number"] * 9 + ["break", "undo", "undo", "new", "gone", "rename", "branch", "recipe"]):
        case "number":
            was = path.stat()
            path.write_text(re.sub(r"\b\d{3}\b", number, path.read_text()))
            os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
        case "break":
            path.write_text("error\n" + path.read_text())
        case "undo":
            project.git("checkout", "--", ".")
        case "new":
            write(project.path, {f"data/{number}.txt": number})
        case "gone" if len(data) > 1:
            chance.choice(data).unlink()
        case "rename":
            data[0].rename(data[0].with_name(f"{number}.txt"))
        case "branch":
            project.commit()
            project.git("checkout", "-q", "--detach", "HEAD~1")
        case "recipe":
            text = (project.path / "harness.yaml").read_text().partition("patch:")[0]
            write(project.path, {"harness.yaml": f"{text}patch: {{post: 'echo {number} >> c.comp'}}\n"})


@pytest.mark.parametrize(
    ("system", "seed", "edits"),
    [
        ("make", 0, 5),
        pytest.param("meson", 1, 30, marks=pytest.mark.long),
        pytest.param("cmake", 1, 10, marks=pytest.mark.long),
    ],
)
def test_after_random_edits_a_build_gives_what_a_fresh_one_does(tree, system, seed, edits):
    project, chance, incremental = Project(tree, system), random.Random(f"{system} {seed}"), 0
    project.build()
    for _ in range(edits):
        _edit_at_random(project, chance)
        result = project.build(code=None)
        assert outcome(result) == outcome(project.build("--no-cache", code=None)), result.port()["reason"]
        incremental += result.port()["incremental"]
        if result.code:
            project.git("checkout", "--", ".")
    assert incremental >= edits / 3
    assert len(list(tree.cache.glob("entries/trees/*"))) <= 4


@pytest.mark.long
def test_a_ports_checkout_with_shaders_of_the_recipe_stays_right_through_a_kill_and_two_runs_at_once(tree, engine):
    project = Project(tree, "make")
    shader = "#version 450\nlayout(local_size_x = 100) in;\nvoid main() {}\n"
    write(project.path, {"k/one.comp": shader, "k/two.comp": shader})
    rules = "all: one.bin two.bin pause\n%.bin: $(SPIRVDIR)/%.spv\n\tcp $< $@\npause: README\n\txargs sleep < $<; touch $@\n"
    project.edit("Makefile", "install:", rules + "install:")
    project.edit("Makefile", "*.spv data.all", "*.bin")
    project.edit("README", "800", "0")
    spirv = "spirv: {pre: mkdir once, shaders: [{sources: ['k/*.comp']}]}"
    tree.add("misc/demo", "source: [{path: src}]\nuses: make", TOOLS, spirv, files={"src/unused": ""})
    words = ("misc/demo", "--checkout", project.path)
    tree.build(*words)

    project.edit("README", "0", "1000")
    process = tree.start("build", *words)
    assert any(line.endswith("demo: build\n") for line in process.stderr)
    process.kill()
    process.communicate()

    project.edit("README", "1000", "0")
    project.edit("k/one.comp", "100", "101")
    processes = [tree.start("build", *words, "--json") for _ in range(2)]
    results = sorted(map(tree.finish, processes), key=lambda result: result.port()["status"])
    assert [(each.port()["status"], each.port()["incremental"]) for each in results] == [
        ("built", True),
        ("cached", True),
    ]
    assert re.findall(r"^cp .* (\S+)$", results[0].log(), re.MULTILINE) == ["one.bin"]
    assert outcome(results[0]) == outcome(tree.build(*words, "--no-cache"))
