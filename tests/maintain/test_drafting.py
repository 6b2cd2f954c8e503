import subprocess

import pytest

from harness.errors import InputError
from harness.maintain.drafting.placing import new_port
from tests.support.tree import write


def untracked(folder):
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    argv = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    return subprocess.run(argv, cwd=folder, check=True, capture_output=True, text=True).stdout.split()


def test_init_has_git_ignore_only_a_logs_folder_that_it_made(plain_tree, tmp_path):
    write(tmp_path, {"mine/logs/notes.txt": ""})
    for name in ("mine", "fresh"):
        plain_tree.run("init", tmp_path / name)
    write(tmp_path, {"fresh/logs/a-run/run.json": ""})
    assert untracked(tmp_path / "mine") == ["logs/notes.txt"]
    assert untracked(tmp_path / "fresh") == ["logs/.gitignore"]


def test_init_changes_nothing_where_a_file_is_in_the_way(plain_tree, tmp_path):
    write(tmp_path, {"mine/logs": "a file"})
    assert "logs: is not a folder" in plain_tree.run("init", tmp_path / "mine", code=2).stderr
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["logs"]


def test_a_new_port_that_does_not_load_leaves_nothing(plain_tree):
    write(plain_tree.path, {"recipes/demo/other/recipe.yaml": "mine"})
    before = sorted(plain_tree.path.rglob("*"))
    files = {"recipes/demo/a/recipe.yaml": "name: a\nversion: 1\nodd: 1\n", "patches/demo/a/patch-a": ""}
    with (
        pytest.raises(InputError, match=r"recipes/demo/a/recipe.yaml:3:1: .*nothing was written"),
        new_port(plain_tree.path, "demo/a"),
    ):
        write(plain_tree.path, files)
    assert sorted(plain_tree.path.rglob("*")) == before


def test_lint_finds_a_patch_that_no_source_could_take(plain_tree):
    binary = "diff --git a/n b/n\nnew file mode 100644\nindex 0000000..1234567\nGIT binary patch\nliteral 1\n"
    plain_tree.add("demo/a", patches={"patch-n": binary})
    assert "patch-n: n is binary" in plain_tree.run("lint", code=2).stderr


def test_lint_reports_a_broken_port_once_though_others_need_it(plain_tree):
    plain_tree.add("demo/low", "odd: 1")
    for name in ("a", "z"):
        plain_tree.add(f"demo/{name}", "depends: {build: demo/low}")
    remarks = plain_tree.run("lint", "--json", code=2).json["remarks"]
    assert [remark["origin"] for remark in remarks if remark["severity"] == "error"] == ["demo/low"]


def test_import_names_a_distfile_that_has_no_checksum(plain_tree, tmp_path):
    write(tmp_path, {"port/Makefile": "PORTNAME=a\nDISTVERSION=1\nMASTER_SITES=http://a.invalid/\n"})
    (note,) = plain_tree.run("import", tmp_path / "port", "--json").json["untranslated"]
    assert note == "distinfo has no checksum for a-1.tar.gz: run `harness makesum misc/a`"
