"""What is the source of a project, what a run keeps of it, and that it can be made again. No container is started."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import Workspace
from harness.errors import InputError
from harness.maintain.drafting.project import draft_project
from harness.phases.plan import Settings
from harness.recipe.tree import find_tree
from harness.runs.request import load_request
from harness.runs.restore.checkout import restore_checkouts
from harness.runs.restore.package import restore_tree
from harness.sources.checkout.frozen import frozen_checkout
from harness.sources.checkout.listing import list_checkout
from harness.store.files import tree_digest
from harness.store.shared import SharedCache
from tests.support.checkouts import all_bytes, commit, control_files, git, repository
from tests.support.inprocess import InProcessWorkspace
from tests.support.servers import AS_ROOT
from tests.support.tree import STAGE_OUT, distinfo, tarball, write

ODD = os.fsdecode(b'odd \xff "name"\n.txt')
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return lambda folder, **more: InProcessWorkspace(folder, more.pop("cache", tmp_path / "cache"), **more)


def built(space, *ports, **given):
    """The port's record, and a copy of the source that its build saw."""
    seen = Path(tempfile.mkdtemp(dir=space.cache.parent)) / "src"

    def look(job):
        for mount in (mount for mount in job.mounts if mount.target.startswith("/construction") and not seen.exists()):
            shutil.copytree(mount.source / "src", seen, symlinks=True)

    space.engine.before_job = look
    run = space.build(*ports, **given)
    assert run.outcome == "pass", (run.failure, [port.failure for port in run.ports])
    return run.ports[-1], seen


def names(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


def restored(package, clone, folder):
    """The source, made of the package and a clone."""
    origin = next(iter(restore_tree(package, folder / "tree")))
    request = load_request(folder / "tree", [origin], Settings(), snapshot_of=clone)
    port = restore_checkouts(request, [clone], as_written=False).ports[origin]
    frozen_checkout(port).lay_out(folder / "src", 0)
    return folder / "src"


def test_the_source_is_what_git_would_track_and_the_record_gives_it_again(tmp_path, workspace):
    inner = repository(tmp_path / "inner", {"deep.h": "deep\n"}, "--object-format=sha256")
    library = repository(tmp_path / "library", {"lib.c": "lib\n", "gone.c": "x\n"})
    nested = repository(tmp_path / "nested", {"n.h": "n\n"})
    git(library, "submodule", "add", "-q", nested, "nested")
    commit(library)
    top = repository(tmp_path / "Big Repo", {"outside.txt": "x", ".gitignore": "build/\n"})
    project = top / "gpu"
    large = hashlib.sha256(b"large").hexdigest()
    write(project, {"harness.yaml": "build: {script: 'true'}\n", "a.c": "a\n", "removed.c": "r\n", "run.sh": "s\n"})
    write(project, {ODD: "odd\n", "data.bin": b"\0\1", "dos.txt": "a\nb\n", "moved/x.h": "x\n", "turns": "file\n"})
    write(project, {"big.dat": LFS.format(large), "absent.dat": LFS.format(large), "vault.txt": "encrypted\n"})
    write(project, {".gitattributes": "*.dat filter=lfs\nvault.txt filter=crypt\ndos.txt text eol=crlf\n"})
    (project / "out").symlink_to("../outside.txt")
    git(top, "submodule", "add", "-q", library, "gpu/third/lib")
    git(top, "submodule", "update", "-q", "--init", "--recursive")
    head = commit(top)
    git(top, "remote", "add", "origin", "https://token1234@example.org/a/b.git")
    write(
        project, {"a.c": "edited\n", ODD: "odder\n", "data.bin": b"\0\2", "dos.txt": "a\r\nb\r\n", "big.dat": "large"}
    )
    write(project, {"staged.c": "s\n", "new.c": "n\n", ".env": "A=1", "build/a.o": "o", ".a.c.swp": "unsaved"})
    write(project, {"third/lib/nested/n.h": "edited\n", "vault.txt": "decrypted words\n", ".harness/baselines/x": ""})
    git(project, "add", "staged.c")
    for name in ("removed.c", "third/lib/gone.c", "turns"):
        (project / name).unlink()
    (project / "turns").symlink_to("a.c")
    (project / "run.sh").chmod(0o755)
    shutil.rmtree(project / "moved")
    write(tmp_path, {"private/x.h": "of the host"})
    (project / "moved").symlink_to(tmp_path / "private")
    shutil.copytree(inner, project / "other")

    port, source = built(space := workspace(project))
    assert (port.origin, port.version) == ("project/gpu", "0")
    assert names(source) == {
        *(".gitattributes", "a.c", "run.sh", ODD, "data.bin", "dos.txt", "big.dat", "absent.dat", "vault.txt", "turns"),
        *("out", "moved", "staged.c", "new.c", "third/lib/lib.c", "third/lib/.gitmodules", "third/lib/nested/n.h"),
    }
    assert (source / "a.c").read_text() == "edited\n" and os.readlink(source / "out") == "../outside.txt"
    record = port.checkout
    assert (record.commit, record.branch, record.folder) == (head, "main", "gpu/")
    assert record.remote == "https://example.org/a/b.git"
    assert [(each.path, each.commit) for each in record.submodules] == [
        ("third/lib", git(library, "rev-parse", "HEAD")),
        ("third/lib/nested", git(nested, "rev-parse", "HEAD")),
    ]
    assert set(record.edited) == {
        *("a.c", "data.bin", 'odd \\xff "name"\n.txt', "removed.c", "run.sh", "staged.c", "turns", "moved/x.h"),
        *("third/lib/gone.c", "third/lib/nested/n.h"),
    }
    assert (record.untracked, record.filtered) == (("moved", "new.c"), ("vault.txt",))
    assert (record.large, record.crlf) == (("big.dat",), ("dos.txt",))
    for doubt, name in zip(record.doubts, ("absent.dat", "out", "other/"), strict=True):
        assert name in doubt
    published = all_bytes(space.folder())
    assert b"+edited" in published and b"decrypted" not in published and b"token1234" not in published

    commit(project / "third/lib/nested")
    write(project, {"a.c": "later\n", "staged.c": "later\n"})
    package = space.folder() / port.package.path
    assert tree_digest(restored(package, project, tmp_path / "again")) == tree_digest(source)
    (project / "new.c").unlink()
    with pytest.raises(InputError, match=r"built with new\.c, which git did not track"):
        restored(package, project, tmp_path / "without")
    with pytest.raises(InputError, match=f"the commit {head}, which no checkout here has"):
        restored(package, library, tmp_path / "elsewhere")


@pytest.mark.parametrize("kind", ["worktree", "shallow", "sparse", "sha256", "no commit", "no modes"])
def test_each_kind_of_clone(tmp_path, workspace, kind):
    files = {"harness.yaml": "name: demo\nbuild: {script: 'true'}\n", "src/a.c": "a\n", "docs/b.md": "b\n"}
    first, clone = repository(tmp_path / "first", files), tmp_path / "clone"
    commit(first, {"src/a.c": "second\n"})
    if kind == "worktree":
        git(first, "worktree", "add", "-q", "--detach", clone)
    elif kind == "sha256":
        repository(clone, files, "--object-format=sha256")
    elif kind == "no commit":
        write(clone, files)
        git(clone, "init", "-q")
        git(clone, "add", "src")
    else:
        git(tmp_path, "clone", "-q", "--depth=1", first.as_uri(), clone)
    if kind == "sparse":
        git(clone, "sparse-checkout", "set", "--sparse-index", "src")
    if kind == "no modes":
        git(clone, "config", "core.fileMode", "false")
        (clone / "docs/b.md").chmod(0o777)
    write(clone, {"src/a.c": "edited\n"})
    port, source = built(space := workspace(clone))
    assert names(source) == {"src/a.c", *(() if kind == "sparse" else ("docs/b.md",))}
    assert port.checkout.edited == ("src/a.c",)
    assert port.checkout.commit == (None if kind == "no commit" else git(clone, "rev-parse", "HEAD"))
    assert port.checkout.absent == (("docs",) if kind == "sparse" else ())
    assert tree_digest(restored(space.folder() / port.package.path, clone, tmp_path / "again")) == tree_digest(source)


def test_no_program_that_the_checkout_names_is_run_whoever_owns_it(tmp_path, workspace):
    files = {"harness.yaml": "", "a.c": "a\n", "b.c": "b\n", ".gitattributes": "a.c filter=x\n*.c diff=x\n"}
    project, mark = repository(tmp_path / "project", files | {"harness.yaml": "name: demo\n"}), tmp_path / "ran"
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external"):
        git(project, "config", key, f"touch {mark}; cat")
    write(project, {"a.c": "edited\n", "b.c": "edited\n"})
    subprocess.run([*AS_ROOT, "chown", "-R", "12345", project], check=True)
    try:
        port, _ = built(workspace(project, logs=tmp_path / "logs"), changed_since="HEAD")
    finally:
        subprocess.run([*AS_ROOT, "chown", "-R", str(os.getuid()), project], check=True)
    assert (port.checkout.edited, port.checkout.filtered) == (("b.c",), ("a.c",))
    assert not mark.exists()


def test_only_a_change_of_the_source_or_the_build_builds_again(tmp_path, workspace):
    recipe = "name: demo\nversion: 1.2\nbuild: {script: cp a.txt out}\n" + STAGE_OUT
    project = repository(tmp_path / "project", {"harness.yaml": recipe, "a.txt": "one\n", "old.txt": ""})
    space = workspace(project, cache=project / "cache")  # as a GitLab job must have it
    first = space.build()
    assert git(project, "status", "--porcelain") == ""
    write(project, {"harness.yaml": recipe + "tests: [{name: t, script: 'true'}]\n", "harness.lock": "{}"})
    head = commit(project, {".harness/baselines/all-skips.txt": "# none\n"})
    assert [port.action for port in space.plan(no_lock=True)] == ["cached"]
    second = space.build(no_lock=True, changed_since="HEAD")
    (port,) = second.ports
    assert (port.status, port.key, len(port.tests)) == ("cached", first.ports[0].key, 1)
    package = space.folder(second) / port.package.path
    assert json.loads(control_files(package)["checkout.json"])["commit"] == head
    assert port.package.sha256 == hashlib.sha256(package.read_bytes()).hexdigest()
    bill = json.loads((space.folder(second) / port.package.sbom).read_text())["metadata"]["component"]
    assert (bill["hashes"][0]["content"], bill["pedigree"]["commits"]) == (port.package.sha256, [{"uid": head}])

    (project / "old.txt").unlink()
    last = commit(project, {"a.txt": "two\n", "b.txt": ""})
    third = space.build(no_lock=True, changed_since="HEAD~")
    assert space.installed(third, "share/demo/out") == "two\n"
    found = {finding.summary: finding.details for finding in space.compare(second, third).findings}
    assert found["3 source files changed"] == ("a.txt", "b.txt added", "old.txt removed")
    assert f"commit {head[:12]} (main) -> {last[:12]} (main)" in found


def test_nothing_of_an_untracked_file_is_published(tmp_path, workspace):
    recipe = "name: demo\nbuild: {script: 'cat notes.txt \"$FILESDIR/key\" | wc -c >out'}\n" + STAGE_OUT
    recipe += "tests: [{name: t, script: 'test -s $TESTSDIR/pin && ! test -e $TESTSDIR/ignored'}]\n"
    project = repository(tmp_path / "project", {"harness.yaml": recipe, ".gitignore": "ignored\n"})
    secrets = {name: f"secret of {name}" for name in (".env", "notes.txt", ".harness/files/key", ".harness/tests/pin")}
    write(project, secrets | {".harness/tests/ignored": "secret of ignored"})
    space = workspace(project)
    run = space.build()
    assert run.outcome == "pass" and int(space.installed(run, "share/demo/out")) == 47
    published = all_bytes(space.folder(run))
    assert b"notes.txt" in published and b"secret of" not in published
    hashes = [hashlib.sha256(text.encode()).hexdigest() for text in secrets.values()]
    (project / ".harness/tests/ignored").unlink()
    hashes.append(tree_digest(project / ".harness/tests"))
    assert not [each for each in hashes if each.encode() in published]
    assert space.build().ports[0].status == "cached"
    write(project, {".harness/files/key": "other"})
    assert int(space.installed(space.build(), "share/demo/out")) == 24

    for script in ('cp -r . "$D"', 'cp "$FILESDIR/key" "$D/renamed"', 'tar czf "$D/all.tgz" .'):
        stage = f"stage:\n  script: D=$DESTDIR$PREFIX/share; mkdir -p $D; {script}\n"
        write(project, {"harness.yaml": "name: demo\n" + stage})
        (port,) = space.build().ports
        assert "files that git does not track: " in port.failure.message and port.package is None
    git(project, "add", "--intent-to-add", "notes.txt")
    assert space.build().outcome == "pass"


def test_a_port_is_built_from_a_checkout_with_its_patches_and_is_not_the_release(tmp_path, plain_tree, workspace):
    release, upstream = tarball({"a.txt": "old\n", "b.txt": "release\n"}), tmp_path / "upstream"
    write(plain_tree.path, {"hello.tar.gz": release})
    repository(upstream, {"a.txt": "old\n", "b.txt": "head\n"})
    plain_tree.add(
        "demo/hello",
        f"source: [{{url: '{(plain_tree.path / 'hello.tar.gz').as_uri()}', into: in}}, {{path: more}}]",
        "build: {script: cat in/a.txt in/b.txt c.txt >out}",
        STAGE_OUT,
        files={"distinfo": distinfo("hello.tar.gz", release), "more/c.txt": "more\n"},
        patches={"patch-a": "--- in/a.txt\n+++ in/a.txt\n@@ -1 +1 @@\n-old\n+patched\n"},
    )
    space = workspace(plain_tree.path)
    local = space.build("demo/hello", checkout=upstream)
    assert space.installed(local, "share/hello/out") == "patched\nhead\nmore\n"
    assert local.ports[0].package.path.endswith("port-hello_1.0+checkout_amd64.deb")
    source = restored(space.folder(local) / local.ports[0].package.path, upstream, tmp_path / "again")
    assert names(source) == {"a.txt", "b.txt"}
    released = space.build("demo/hello")
    assert space.installed(released, "share/hello/out") == "patched\nrelease\nmore\n"
    assert space.previous(released) is None
    commit(upstream, {"a.txt": "patched\n"})
    failure = space.build("demo/hello", checkout=upstream).ports[0].failure
    assert failure.message == "patch-a: hunk #1 of a.txt is already applied"
    with pytest.raises(InputError, match="is not in a git checkout"):
        space.build("demo/hello", checkout=plain_tree.path)


@pytest.mark.parametrize(
    ("files", "links", "message"),
    [
        ({"harness.yaml": "name: My Project\n"}, {}, 'harness.yaml:1:7: "My Project" is not valid for "name"'),
        ({"harness.yaml": "tests_folder: nowhere\n"}, {}, 'the project has no folder "nowhere"'),
        ({"harness.yaml": "tests_folder: t\n"}, {"t": "/etc"}, 'the project has no folder "t"'),
        ({"harness.yaml": "name: a\n"}, {".harness": "/tmp"}, ".harness: is a link that leaves"),
        ({"harness.yaml": "name: a\n", ".harness/x": ""}, {".harness/logs": "/tmp"}, "logs: is a link that leaves"),
        ({}, {"harness.yaml": "/etc/passwd"}, "harness.yaml: is a link that leaves the project"),
    ],
)
def test_a_wrong_project_is_refused(tmp_path, files, links, message):
    project = repository(tmp_path / "project", files)
    for name, target in links.items():
        (project / name).symlink_to(target)
    with pytest.raises(InputError, match=message):
        Workspace(project).request(None, {})


@pytest.mark.parametrize(("rule", "outcome"), [("", "pass"), ("install: missing\n", "fail")])
def test_a_makefile_needs_no_install_target_but_one_that_it_has_must_work(tmp_path, workspace, rule, outcome):
    recipe = "uses: make\ntests: [{name: t, script: test -f out}]\n"
    project = repository(tmp_path / "project", {"harness.yaml": recipe, "Makefile": f"out:\n\ttouch out\n{rule}"})
    assert workspace(project).build().outcome == outcome


def test_the_harness_s_own_output_is_no_source(tmp_path, workspace):
    project = repository(tmp_path / "project", {"harness.yaml": "name: demo\n", "a.c": ""})
    workspace(project, logs=project / "out").build()
    assert set(list_checkout(project).files) == {"harness.yaml", "a.c"}


@pytest.mark.parametrize("how", ["filter", "--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_does_not_show_is_not_published(tmp_path, workspace, how):
    recipe = "name: demo\nbuild: {script: 'cat a.key \"$FILESDIR/b.key\" | wc -c >out'}\n" + STAGE_OUT
    recipe += "tests: [{name: t, script: 'grep -q words $TESTSDIR/c.key'}]\n"
    secrets = {name: f"secret words of {name}" for name in ("a.key", ".harness/files/b.key", "tests/c.key")}
    public = dict.fromkeys((*secrets, "same.key", ".harness/files/same.key"), "committed")
    attributes = {".gitattributes": "*.key filter=crypt\n" * (how == "filter")}
    project = repository(tmp_path / "project", {"harness.yaml": recipe, **public, **attributes})
    if how != "filter":
        git(project, "update-index", how, *public)
    write(project, secrets)
    port, source = built(space := workspace(project))
    assert int(space.installed(space.build(), "share/demo/out")) == 57
    assert b"secret words" not in all_bytes(space.folder())
    assert {*port.checkout.private, *port.checkout.own_untracked.values()} == set(secrets)
    assert tree_digest(restored(space.folder() / port.package.path, project, tmp_path / "again")) == tree_digest(source)


def test_a_build_with_an_untracked_file_reaches_no_shared_cache(tmp_path, plain_tree, workspace, monkeypatch):
    plain_tree.env["HARNESS_KEYS"] = str(tmp_path / "keys")
    monkeypatch.setenv("HARNESS_KEYS", str(tmp_path / "keys"))
    plain_tree.run("keys")
    project, shared = repository(tmp_path / "project", {"harness.yaml": "name: demo\n"}), tmp_path / "shared"
    write(project, {"notes.txt": "secret"})
    space = workspace(project)
    plain = space.open_jail

    def open_jail(writes=True, **_):
        jail = plain()
        jail.cache.shared = SharedCache(str(shared), read_only=not writes, notify=print)
        return jail

    space.open_jail = open_jail
    space.build()
    assert [port.action for port in space.plan()] == ["cached"]
    assert not list(shared.glob("v1/*/*"))
    commit(project)
    space.build()
    assert list(shared.glob("v1/trees/*"))


def test_a_draft_names_an_empty_submodule_and_turns_nothing_off_for_it(tmp_path, workspace):
    cmake = 'project(demo)\noption(WITH_KERNELS "" ON)\nif(WITH_KERNELS)\nadd_subdirectory(kernels)\nendif()\n'
    project = repository(tmp_path / "project", {"CMakeLists.txt": cmake})
    git(project, "submodule", "add", "-q", repository(tmp_path / "kernels", {"CMakeLists.txt": ""}), "kernels")
    commit(project)
    git(project, "submodule", "deinit", "-q", "kernels")
    notes = draft_project(project, workspace(project).open_jail(), None).notes
    assert "as they are empty: kernels." in notes[0]
    recipe = (project / "harness.yaml").read_text()
    assert "uses: cmake" in recipe and "WITH_KERNELS" not in recipe


def test_a_folder_of_the_project_that_is_called_recipes_is_no_ports_tree(tmp_path, monkeypatch):
    write(tmp_path, {"harness.yaml": "name: a\n", "docs/recipes/blur.md": "", "ports/recipes/a/b/recipe.yaml": ""})
    for folder, tree in (("docs", ""), ("docs/recipes", ""), ("ports/recipes", "ports")):
        monkeypatch.chdir(tmp_path / folder)
        assert find_tree(None) == tmp_path / tree


def test_a_draft_in_a_folder_with_no_build_files_points_to_the_top(tmp_path, workspace):
    project = repository(tmp_path / "project", {"CMakeLists.txt": "project(demo)\n", "src/a.c": ""})
    notes = draft_project(project / "src", workspace(project).open_jail(), None).notes
    assert notes[-1].startswith("Only src/ was read") and notes[-1].endswith(f"run this in {project}.")
