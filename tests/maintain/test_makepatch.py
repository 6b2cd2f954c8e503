import pytest

from harness.maintain.debugging.diffs import unified
from tests.support.tree import write

TEXT = "".join(f"{number}\n" for number in range(1, 21))
STAGE = 'stage: {script: \'mkdir -p "$DESTDIR$PREFIX"; cp -r . "$DESTDIR$PREFIX/src"\'}'


def changed(**words):
    """TEXT with n5="five" in place of line 5, and so on."""
    return "".join(words.get(f"n{line}", line) + "\n" for line in TEXT.split())


def diff(name, old, new):
    return unified(name, old.encode(), new.encode()).decode()


def patches(tree):
    return {path.name: path.read_text() for path in tree.path.glob("patches/demo/a/*")}


def save(tree, command, *flags):
    tree.run("shell", "demo/a", *flags, "-c", command)
    return [(c["file"], c["action"]) for c in tree.run("makepatch", "demo/a", "--json").json["changes"]]


def test_a_failed_patch_of_several_files_is_mended_in_place(tree):
    first, second = (diff(name, TEXT, changed(n5="five")) for name in "ab")
    files = {"src/a": changed(n4="four"), "src/b": TEXT}
    tree.add("demo/a", STAGE, files=files, patches={"patch-both": f"Why.\n{first}And.\n{second}"})
    tree.build("demo/a", code=1)
    assert save(tree, "sed -i s/^5/five/ a") == [("a", "written")]
    mended = diff("a", changed(n4="four"), changed(n4="four", n5="five"))
    assert patches(tree) == {"patch-both": f"Why.\n{mended}And.\n{second}"}
    assert save(tree, "sed -i s/five/5/ a") == [("a", "written")]
    assert patches(tree) == {"patch-both": f"Why.\nAnd.\n{second}"}


def test_a_failed_patch_that_another_follows_is_mended(tree):
    both = {"patch-1": diff("a", TEXT, changed(n5="five")), "patch-2": diff("a", TEXT, changed(n15="fifteen"))}
    tree.add("demo/a", STAGE, files={"src/a": changed(n4="four")}, patches=both)
    save(tree, "sed -i s/^5/five/ a")
    assert tree.build("demo/a").installed("src/a") == changed(n4="four", n5="five", n15="fifteen")


@pytest.mark.parametrize("script", ["pre", "post"])
def test_a_scripts_change_stays_out_of_the_patch(tree, script):
    tree.add("demo/a", f"patch: {{{script}: sed -i s/^4/four/ a}}", STAGE, files={"src/a": TEXT})
    save(tree, "sed -i s/^5/five/ a")
    save(tree, "sed -i s/^6/six/ a")
    assert tree.build("demo/a").installed("src/a") == changed(n4="four", n5="five", n6="six")


def test_an_edit_that_cannot_be_saved_stays_in_the_shell(tree):
    tree.add("demo/a", "patch: {post: sed -i s/^4/four/ a}", files={"src/a": TEXT})
    assert save(tree, "sed -i s/four/vier/ a") == [("a", "left out")]
    assert (patches(tree), tree.run("shell", "demo/a", "-c", "grep vier a").stdout) == ({}, "vier\n")


def test_edits_of_an_older_version_do_not_undo_the_newer(tree):
    tree.add("demo/a", files={"src/a": TEXT, "src/main.d": "module a;\n"})
    tree.run("shell", "demo/a", "-c", "sed -i s/^5/five/ a; echo > main.d; echo > made.d; cp /bin/true .")
    folder = tree.add("demo/a", "name: a\nversion: 2.0", STAGE, files={"src/a": changed(n4="four")})
    write(folder, {"src/b": TEXT})
    assert save(tree, "sed -i s/^1$/one/ b") == [("a", "written"), ("main.d", "written"), ("b", "written")]
    built = tree.build("demo/a")
    assert (built.installed("src/a"), built.installed("src/main.d")) == (changed(n4="four", n5="five"), "\n")


def test_edits_in_a_runs_shell_reach_the_tree(tree):
    tree.add("demo/a", "build: {script: grep five a}", files={"src/a": TEXT})
    run = tree.build("demo/a", code=1).folder
    assert save(tree, "sed -i s/^5/five/ a", "--run", run) == [("a", "written")]
    assert patches(tree) == {"patch-a": diff("a", TEXT, changed(n5="five"))}


def test_undoing_a_patchs_last_hunk_keeps_its_rename_and_its_description(tree):
    rename = "diff --git b c\nsimilarity index 100%\nrename from b\nrename to c\n"
    both = {"patch-1": f"Why.\n{diff('a', TEXT, changed(n5='five'))}{rename}", "patch-2": "Because.\n"}
    both["patch-2"] += diff("d", TEXT, changed(n5="five"))
    tree.add("demo/a", STAGE, files={"src/a": TEXT, "src/b": "moved\n", "src/d": TEXT}, patches=both)
    assert save(tree, "sed -i s/five/5/ a d") == [("a", "written"), ("d", "removed")]
    assert patches(tree) == {"patch-1": f"Why.\n{rename}", "removed-patch-2.txt": both["patch-2"]}
    assert tree.build("demo/a").installed("src/c") == "moved\n"


def test_a_rejected_hunk_that_was_not_redone_keeps_the_build_red(tree):
    patch = {"patch-a": diff("a", TEXT, changed(n5="five", n15="fifteen"))}
    tree.add("demo/a", STAGE, files={"src/a": changed(n4="four", n14="fourteen")}, patches=patch)
    assert save(tree, "sed -i s/^5/five/ a") == [("a", "left out")]
    assert patches(tree) == patch
    assert save(tree, "sed -i s/^15/XV/ a") == [("a", "written")]
    assert tree.build("demo/a").installed("src/a") == changed(n4="four", n5="five", n14="fourteen", n15="XV")


def test_what_was_added_to_a_failed_patch_since_the_shell_opened_stays(tree):
    patch = {"patch-a": diff("a", TEXT, changed(n5="five"))}
    tree.add("demo/a", STAGE, files={"src/a": changed(n4="four")}, patches=patch)
    tree.run("shell", "demo/a", "-c", "sed -i s/^5/five/ a")
    write(tree.path / "patches/demo/a", {"patch-a": diff("a", TEXT, changed(n5="five", n15="fifteen"))})
    tree.run("makepatch", "demo/a")
    assert tree.build("demo/a").installed("src/a") == changed(n4="four", n5="five", n15="fifteen")


def test_links_modes_and_files_with_odd_endings_reach_the_build(tree, engine):
    check = "test -x a; test $(readlink l) = a; test -f empty; ./new.sh; grep module app.d; grep five Cargo.toml.orig"
    tree.add("demo/a", f"build: {{script: '{check}'}}", files={"src/a": TEXT, "src/Cargo.toml.orig": TEXT})
    edits = "chmod +x a; ln -s a l; touch empty; echo true > new.sh; chmod +x new.sh; echo 'module app;' > app.d"
    saved = save(tree, f"{edits}; sed -i s/^5/five/ Cargo.toml.orig", "--phase=patch")
    assert saved == [(name, "written") for name in ("Cargo.toml.orig", "a", "app.d", "empty", "l", "new.sh")]
    tree.build("demo/a")
