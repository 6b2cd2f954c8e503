"""`harness ci` and the action's steps, with no service around them."""

import os
import re
import subprocess
import sys
import tarfile
from xml.etree import ElementTree

import pytest

from harness.cli import github_action
from harness.errors import InputError
from harness.maintain.ci.cache_file import restore_cache, save_cache
from harness.maintain.ci.job import JobFolder
from harness.maintain.ci.other_commit import check_out
from harness.runs.run import Run
from harness.store.cache import Cache
from harness.store.records import RunRecord
from tests.pipelines.services import commit, git
from tests.support.tree import STAGE_OUT, TOP, C, write


def test_a_job_that_tested_nothing_is_red_and_leaves_git_clean(tree):
    tree.add("demo/a", "build: {script: echo > out}", STAGE_OUT, "tests: [{name: t, script: 'true'}]")
    commit(tree.path, {"shaders/a.comp": "whole"})
    commit(tree.path, {"shaders/a.comp": "broken"}, "change", "main")
    results = tree.path / "harness-ci/results"
    for words in (["--changed-since", "main"], ["--all", "--no-test"], ["--all", "-n"]):
        assert "Nothing was tested" in tree.run("ci", "--", *words, code=1).stdout
        assert "Nothing was tested" in (results / "summary.md").read_text()
        assert ElementTree.parse(results / "junit.xml").getroot().get("errors") == "1"
    assert "There is no run to compare with" in tree.run("ci").stdout
    assert "Compared with the last run: no new failure" in tree.run("ci").stdout
    assert "does not have that commit" in tree.run("ci", "--against", "0" * 40).stdout
    assert git(tree.path, "status", "--porcelain") == ""


def test_each_compiler_error_of_a_project_in_a_subfolder_stands_at_its_path_in_the_repository(tree):
    recipe = "name: demo\nversion: 1\n" + C + "build: {script: 'gcc -c $WRKSRC/src/*.c'}\n"
    commit(top := tree.path / "top", {"lib/harness.yaml": recipe, "lib/src/a.c": "int a = x;\n", "lib/src/b c.c": ""})
    commit(top, {"lib/src/a.c": "\nint a = x;\n", "lib/src/b c.c": "int b = y;\n"}, "change", "main")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(top)}
    said = tree.run("ci", "--against", "main", "--branch", "main", env=env, cwd=top / "lib", code=1).text
    assert re.findall(r"(?m)^::(error|warning) file=(.*?),title=\[(.*?)\].*?::(.*?):", said) == [
        ("error", "lib/src/b c.c,line=1", "new", "lib/src/b c.c"),
        ("warning", "lib/src/a.c,line=2", "already on main", "lib/src/a.c"),
    ]


def test_a_folder_of_the_users_is_not_emptied(plain_tree):
    write(plain_tree.path, {"out/results/mine": "", "out/.gitignore": "*\n"})
    assert "did not make" in plain_tree.run("ci", "--folder", "out", code=2).stderr
    assert (plain_tree.path / "out/results/mine").exists()


def test_the_published_run_keeps_what_an_artifact_would_lose(tmp_path):
    write(tmp_path / "run", {"report/index.html": "", "tree/.hidden": "", "tree/script": "", "artifacts/a::b.png": ""})
    (tmp_path / "run/tree/script").chmod(0o755)
    (job := JobFolder(tmp_path / "job")).prepare()
    job.publish(Run(tmp_path / "run", RunRecord(outcome="fail", id="2030")))
    assert {path.name for path in job.results.rglob("*")} == {"report", "index.html", "run.tar"}
    with tarfile.open(job.results / "run.tar") as archive:
        assert {"2030/tree/.hidden", "2030/artifacts/a::b.png"} < set(archive.getnames())
        assert archive.getmember("2030/tree/script").mode == 0o755


def test_the_saved_cache_keeps_modes_and_times_drops_roots_and_fits_its_limit(tmp_path):
    def fill(folder):
        write(folder, {"file": os.urandom(1 << 20)})
        (folder / "file").chmod(0o664)
        (folder / "link").symlink_to("/usr/local/lib")
        os.utime(folder / "file", ns=(1, 1_000_000_007))

    cache, file = Cache(tmp_path / "first"), tmp_path / "cache.tar.zst"
    for used, (kind, key) in enumerate([("trees", "old"), ("trees", "new"), ("roots", "root")], 1):
        content = cache.obtain(kind, key, fill)
        os.utime(content.parent / "entry.json", (used, used))
        cache.claims.release(content.name)
    save_cache(tmp_path / "first", file, 3 << 19)
    assert file.stat().st_size < 3 << 19
    restore_cache(file, tmp_path / "second")
    cache = Cache(tmp_path / "second")
    assert (cache.find("trees", "old"), cache.find("roots", "root")) == (None, None)
    status = (cache.find("trees", "new") / "file").stat()
    assert (status.st_mode & 0o777, status.st_mtime_ns) == (0o664, 1_000_000_007)
    file.write_bytes(file.read_bytes()[:100_000])
    assert "damaged" in restore_cache(file, tmp_path / "third")
    assert not list((tmp_path / "third").glob("*"))


def test_the_targets_commit_is_checked_out_with_its_own_submodules(tmp_path):
    commit(tmp_path / "lib", {"a": "old"})
    commit(top := tmp_path / "top", {"sub/file": "old"})
    git(top, "submodule", "add", "-q", str(tmp_path / "lib"), "third party")
    commit(top, {})
    commit(top / "third party", {"a": "new"})
    commit(top, {"sub/file": "new"}, "change", "main")
    assert (check_out(top / "sub", "main", tmp_path / "other") / "file").read_text() == "old"
    assert (tmp_path / "other/third party/a").read_text() == "old"
    assert git(top, "status", "--porcelain") == ""
    with pytest.raises(InputError, match="shallow"):
        check_out(top, "--all", tmp_path / "none")


def step(folder, name, **given):
    env = {"GITHUB_WORKFLOW": "w", "GITHUB_JOB": "test", "GITHUB_RUN_ID": "1", "GITHUB_RUN_ATTEMPT": "1"}
    env |= {"GITHUB_REF_NAME": "main", "GITHUB_REF": "refs/heads/main", "RUNNER_ARCH": "X64", "PYTHONPATH": str(TOP)}
    env |= {"RUNNER_TEMP": str(folder), "GITHUB_OUTPUT": str(outputs := folder / os.urandom(4).hex())}
    subprocess.run([sys.executable, "-m", "harness.cli.github_action", name], env=env | given, check=True)
    return dict(line.split("=", 1) for line in outputs.read_text().splitlines())


def test_jobs_and_branches_have_keys_of_their_own_and_only_a_branch_leaves_a_run(tmp_path):
    main = step(tmp_path, "plan")
    others = [{"HARNESS_ACTION_MATRIX": f'{{"cc": "{cc}"}}'} for cc in ("a/b", "a:b")] + [{"GITHUB_REF_NAME": "main-2"}]
    prefixes = [step(tmp_path, "plan", **other)["last-run-prefix"] for other in others]
    assert len(set(prefixes)) == 3
    assert not any(prefix.startswith(main["last-run-prefix"]) or "/" in prefix for prefix in prefixes)
    assert step(tmp_path, "plan", GITHUB_REF_NAME="7/merge", GITHUB_BASE_REF="main") == main

    write(tmp_path / main["name"], {"results/run.tar": "", "last-run/run.json": "", "cache.tar.zst": ""})
    for event, cache, run in [("push", True, True), ("pull_request", True, False), ("workflow_run", False, False)]:
        kept = step(tmp_path, "keep", GITHUB_EVENT_NAME=event, HARNESS_ACTION_FOLDER=main["folder"])
        assert (kept["cache"] == "true", kept["last-run"] == "true") == (cache, run)


@pytest.mark.parametrize(
    ("arguments", "command", "words"),
    [
        ("-k 'a b; $(id)'", "", ["build", "-k", "a b; $(id)", "--locked"]),
        ("test --no-lock", "", ["test", "--no-lock"]),
        ("--check all", "ls -l --color=no 'a b'", ["run", "--check", "all", "--", "ls", "-l", "--color=no", "a b"]),
        *(
            ("", text, ["run", "--", "bash", "-eo", "pipefail", "-c", text])
            for text in ("ls && ls", "A=1 ls", "ls\nls")
        ),
    ],
)
def test_the_inputs_become_a_command_line(tmp_path, monkeypatch, arguments, command, words):
    write(tmp_path, {"harness.lock": ""})
    given = {"DIRECTORY": str(tmp_path), "ARGUMENTS": arguments, "COMMAND": command}
    for name, value in given.items():
        monkeypatch.setenv(f"HARNESS_ACTION_{name}", value)
    monkeypatch.setenv("GITHUB_REF_NAME", "main")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(github_action, "main", lambda argv: argv[4:])
    assert github_action.run() == words
