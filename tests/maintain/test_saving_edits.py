"""What makepatch does with each kind of edit, on a shell's tree that is laid out by hand."""

import json
import subprocess

import pytest

from harness.maintain.debugging.diffs import unified
from harness.maintain.debugging.edited_tree import EditedTree, facts_of, source_digest
from harness.maintain.debugging.makepatch import save_edits
from harness.phases.source.patching import STRICT_PATCH
from harness.recipe.patch_outline import sections, strip_count
from harness.recipe.tree import load_port
from harness.store.files import copy_tree, remove_tree, write_json
from tests.support.patching import host_tools
from tests.support.tree import write

TEXT = "".join(f"line({number});\n" for number in range(1, 31))


def changed(**lines):
    return "".join(lines.get(f"n{number}", line) + "\n" for number, line in enumerate(TEXT.split(), 1))


def diff(old, new, name="a"):
    return unified(name, old.encode(), new.encode()).decode()


class Shell:
    def __init__(self, top, files, patches):
        self.top, self.tree = top, EditedTree(top / "shell")
        write(top, {"recipes/demo/a/recipe.yaml": "name: a\nversion: 1\n"})
        write(top / "pristine", files)
        self.port = load_port(top, "demo/a")
        write(self.port.patch_folder, patches)
        failed = not self.apply(self.tree.source)
        copy_tree(self.tree.source, self.tree.before)
        write_json(self.tree.folder / "workspace.json", facts_of(self.port, "patch", failed=failed))

    def apply(self, folder):
        copy_tree(self.top / "pristine", folder)
        codes = [
            subprocess.run(
                [*STRICT_PATCH, f"-p{strip_count(sections(text))}", "-r-"], input=text, cwd=folder
            ).returncode
            for text in (text.encode() for name, text in sorted(self.patches.items()) if name.startswith("patch-"))
        ]
        return not any(codes)

    @property
    def patches(self):
        return {path.name: path.read_text() for path in self.port.patch_folder.glob("*")}

    def save(self, command, *names):
        subprocess.run(["sh", "-ec", command], cwd=self.tree.source, check=True)
        edits, tools = names or self.tree.edits(), host_tools(self.top)
        self.changes = list(save_edits(self.port, self.tree, edits, self.top / "pristine", tools, named=bool(names)))
        return [change.action for change in self.changes]

    def built(self, name="a"):
        assert self.apply(self.top / "built")
        return (self.top / "built" / name).read_text()


@pytest.fixture
def shell(tmp_path):
    return lambda files, patches=(): Shell(tmp_path, files, dict(patches))


FIX = diff(TEXT, changed(n5="fixed(5);"))
REDONE = {
    "as it was": (changed(n4="x"), "s/line(5)/fixed(5)/", changed(n4="x", n5="fixed(5);")),
    "on a line that upstream changed": (changed(n5="line(5, 0);"), "5s/line/fixed/", changed(n5="fixed(5, 0);")),
    "in another way": (changed(n4="x"), "s/line(5)/better(5)/", changed(n4="x", n5="better(5);")),
    "where upstream moved it": (
        changed(n4="x").replace("line(1);\n", "more();\n" * 40),
        "s/line(5)/fixed(5)/",
        changed(n4="x", n5="fixed(5);").replace("line(1);\n", "more();\n" * 40),
    ),
    "by upstream": (changed(n5="fixed(5);"), "20s/.*/x/", changed(n5="fixed(5);", n20="x")),
}


@pytest.mark.parametrize(("upstream", "edit", "result"), REDONE.values(), ids=list(REDONE))
def test_a_rejected_hunk_that_was_redone_is_replaced(shell, upstream, edit, result):
    opened = shell({"a": upstream}, {"patch-a": "Why.\n" + FIX})
    assert opened.save(f"sed -i '{edit}' a") == ["written"]
    assert opened.patches == {"patch-a": "Why.\n" + diff(upstream, result)}


TWINS = changed(n5="old();", n20="old();")
LOOP = {"n5": "char *name = gets(line);", "n20": "for (i = 0; i < last; i++)"}
BOUND = diff(changed(**LOOP), changed(**LOOP).replace("i < last", "i <= last"))
NOT_REDONE = {
    "its one sign is in another edit": ({"patch-a": BOUND}, changed(**LOOP, n19="y"), "5s/$/ name[80] = 0;/"),
    "its one sign is in an edit beside it": ({"patch-a": BOUND}, changed(**LOOP, n19="y"), "21s/.*/total = 0;/"),
    "its one sign is beside a line that upstream changed": (
        {"patch-a": BOUND},
        changed(**LOOP).replace("last", "end"),
        "21s/.*/total = 0;/",
    ),
    "its change is made to another line": ({"patch-a": FIX}, changed(n4="x"), "6s/line/fixed/"),
    "its line is added elsewhere": (
        {"patch-a": diff(TEXT, changed(n20="line(20);\nfree(name);"))},
        changed(n19="y"),
        "5a free(name);",
    ),
    "another edit": ({"patch-a": FIX}, changed(n4="x"), "25s/.*/y/"),
    "half of one hunk": ({"patch-a": diff(TEXT, changed(n5="five", n7="seven"))}, changed(n4="x"), "5s/.*/five/"),
    "one of two alike": (
        {"patch-a": diff(TWINS, TWINS.replace("old", "new"))},
        changed(n4="x", n5="old();", n19="y", n20="old();"),
        "5s/old/new/",
    ),
    "one of two on like lines": (
        {"patch-a": diff(TWINS, changed(n5="first();", n20="second();"))},
        changed(n4="x", n5="old();", n19="y", n20="old();"),
        "20s/old/second/",
    ),
    "one of two patches": (
        {"patch-1": FIX, "patch-2": diff(TEXT, changed(n20="z"))},
        changed(n4="x", n19="y"),
        "20s/.*/z/",
    ),
    "a hunk behind one that upstream took": (
        {"patch-a": diff(TEXT, changed(n5="five", n20="twenty"))},
        changed(n5="five"),
        "28s/.*/y/",
    ),
}


@pytest.mark.parametrize(("patches", "upstream", "edit"), NOT_REDONE.values(), ids=list(NOT_REDONE))
def test_a_rejected_hunk_that_was_not_redone_is_named_and_stays(shell, patches, upstream, edit):
    opened = shell({"a": upstream}, patches)
    assert opened.save(f"sed -i '{edit}' a") == ["left out"]
    assert "does not redo the rejected @@ -" in opened.changes[0].reason
    assert (opened.patches, opened.tree.edits()) == (patches, ["a"])


@pytest.mark.parametrize("upstream", [changed(n19="y"), "all\nnew\n"], ids=["near its context", "with none left"])
def test_a_rejected_addition_is_redone_by_adding_its_line(shell, upstream):
    opened = shell({"a": upstream}, {"patch-a": diff(TEXT, changed(n20="line(20);\nfree(name);"))})
    assert opened.save("sed -i -E '/20|all/a free(name);' a") == ["written"]


def test_a_hunk_that_is_redone_to_the_letter_counts_however_its_lines_are_paired(shell):
    patch = "--- a.orig\n+++ a\n@@ -1,4 +1,5 @@\n gone\n-old\n-{\n+new\n+{\n+more\n end\n"
    opened = shell({"a": "top\nold\n{\nend\n"}, {"patch-a": patch})
    assert opened.save("sed -i -e s/old/new/ -e '3a more' a") == ["written"]


def test_a_shell_whose_files_are_gone_has_no_edits(shell):
    opened = shell({"a": TEXT}, {"patch-a": FIX})
    remove_tree(opened.tree.source)
    assert opened.tree.edits() == []


def test_a_patch_that_is_a_link_stays_one(shell):
    opened = shell({"a": TEXT}, {"upstream.diff": FIX})
    (link := opened.port.patch_folder / "patch-a").symlink_to("upstream.diff")
    assert opened.save("sed -i 20s/line/other/ a") == ["written"]
    assert link.is_symlink()
    assert opened.built() == changed(n5="fixed(5);", n20="other(20);")


def test_deleting_an_unwanted_hunk_lets_the_edit_be_saved(shell):
    opened = shell({"a": changed(n4="x", n19="y")}, {"patch-a": diff(TEXT, changed(n5="fixed(5);", n20="z"))})
    assert opened.save("sed -i 5s/line/fixed/ a") == ["left out"]
    write(opened.port.patch_folder, {"patch-a": FIX})
    assert opened.save("true") == ["written"]
    assert opened.built() == changed(n4="x", n5="fixed(5);", n19="y")


@pytest.mark.parametrize(
    ("upstream", "edit"),
    [(TEXT, "sed -i 5s/fixed/shell/ a"), (changed(n4="x"), "sed -i 5s/line/shell/ a"), (TEXT, "rm a")],
)
def test_a_patch_that_was_edited_on_the_same_lines_meanwhile_stays(shell, upstream, edit):
    opened = shell({"a": upstream}, {"patch-a": FIX})
    write(opened.port.patch_folder, by_hand := {"patch-a": FIX.replace("fixed", "by_hand")})
    assert opened.save(edit) == ["left out"]
    assert (opened.patches, opened.tree.edits()) == (by_hand, ["a"])


def by_git(old, new, source="a", target="a", more=""):
    hunks = diff(old, new).split("\n", 2)[2]
    return f"diff --git a/{source} b/{target}\n{more}--- a/{source}\n+++ b/{target}\n{hunks}"


def test_a_git_patch_keeps_its_form_its_rename_and_its_mode(shell):
    header = "old mode 100644\nnew mode 100755\nrename from a\nrename to c\n"
    opened = shell({"a": TEXT}, {"patch-a": f"Why.\n{by_git(TEXT, changed(n5='x'), 'a', 'c', header)}-- \n2.43\n"})
    assert opened.save("sed -i 6s/.*/y/ c") == ["written"]
    assert opened.patches == {"patch-a": f"Why.\n{by_git(TEXT, changed(n5='x', n6='y'), 'a', 'c', header)}-- \n2.43\n"}
    assert opened.save("sed -i '5s/.*/line(5);/; 6s/.*/line(6);/' c") == ["written"]
    assert opened.patches == {"patch-a": f"Why.\ndiff --git a/a b/c\n{header}-- \n2.43\n"}
    assert opened.built("c") == TEXT


def test_a_mode_that_a_skipped_patch_sets_is_not_dropped(shell):
    patches = {"patch-a": by_git(TEXT, changed(n5="x"), more="old mode 100644\nnew mode 100755\n")}
    opened = shell({"a": changed(n5="x")}, patches)
    assert (opened.save("sed -i 20d a"), opened.patches) == (["left out"], patches)


def test_a_note_after_a_hunks_ranges_stays(shell):
    opened = shell({"a": TEXT}, {"patch-a": FIX.replace(" @@\n", " @@ drop this in 2.0\n")})
    opened.save("sed -i 1iadded a")
    assert " @@ drop this in 2.0\n" in opened.patches["patch-a"]


def test_an_edit_follows_a_patch_in_context_form(shell):
    context = "*** a.orig\n--- a\n***************\n*** 1 ****\n! old\n--- 1 ----\n! new\n"
    opened = shell({"a": "old\n"}, {"patch-z": context})
    assert opened.save("echo more >> a") == ["written"]
    assert (opened.patches["patch-z"], opened.built()) == (context, "new\nmore\n")


def test_by_products_are_told_by_their_content(shell):
    opened = shell({"a": TEXT})
    made = "printf 'a.o: a.c \\\\\\n a.h\\n' > a.d; cp /bin/true a.o; cp a a.orig; cp a a~"
    written = "echo 'module m;' > m.d; echo 'v 0 0 0' > mesh.o; echo x > lone.orig; echo x > expected.log"
    assert opened.save(f"{made}; {written}") == ["left out", "written", "written", "written"]
    assert opened.tree.differences() == (["expected.log"], ["a.d", "a.o", "a.orig", "a~"])
    assert opened.save("true", "expected.log", "a.d") == ["written", "written"]
    assert opened.built("lone.orig") == "x\n"


def test_an_edit_of_a_file_that_the_build_made_stays_in_the_shell(shell):
    opened = shell({"a": TEXT})
    for folder in (opened.tree.before, opened.tree.source):
        write(folder, {"made.h": "1\n"})
    assert (opened.save("echo 2 > made.h"), opened.tree.edits()) == (["left out"], ["made.h"])


def test_links_and_patches_lead_nothing_out_of_the_ports_folders(shell, tmp_path):
    write(tmp_path, {"secret": "private\n"})
    opened = shell({"a": TEXT, "sub/secret": "public\n"})
    write(opened.port.patch_folder, {"patch-0": "diff --git ../secret a\nrename from ../secret\nrename to a\n"})
    assert opened.save(f"echo x >> a; rm -r sub; ln -s '{tmp_path}' sub")[0] == "left out"
    assert (tmp_path / "secret").read_text() == "private\n"
    assert "private" not in "".join(opened.patches.values())


def test_a_tree_that_the_first_release_left_is_saved(shell):
    opened = shell({"a": changed(n4="x")}, {"patch-a": FIX})
    facts = {"format": 1, "phase": "patch", "failed": True, "options": {}, "source": source_digest(opened.port)}
    write(opened.tree.folder, {"workspace.json": json.dumps(facts)})
    assert opened.save("sed -i 5s/line/fixed/ a") == ["written"]
    assert opened.built() == changed(n4="x", n5="fixed(5);")
