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
