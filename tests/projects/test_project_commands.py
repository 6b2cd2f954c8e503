"""The commands in a project, as its user types them."""

import json

import pytest

from tests.support.checkouts import all_bytes, commit, git, repository
from tests.support.kernels import SCALE, cases
from tests.support.tree import STAGE_OUT, C, write


@pytest.fixture
def project(tree, tmp_path):
    (tree.path / "recipes").rmdir()
    tree.env["XDG_STATE_HOME"] = str(tmp_path / "state")
    return tree


def folder_of(project, result):
    return project.path / ".harness/logs" / result.json["id"]


def test_a_project_from_its_first_build_to_a_reproduced_package(project, tmp_path):
    recipe = f"name: demo\n{C}build: {{script: 'cc -o out $PWD/src/main.c'}}\n{STAGE_OUT}"
    recipe += "tests: [{name: runs, script: ./out}, {name: known, script: 'false'}]\n"
    repository(tmp_path / "library", {"code.h": "#define CODE 0\n"})
    main = '#include "../lib/code.h"\nint main(void) { return CODE; }\n'
    top = repository(tmp_path / "upstream", {"harness.yaml": recipe, "src/main.c": main})
    git(top, "submodule", "add", "-q", "../library", "lib")
    commit(top)
    git(tmp_path, "clone", "-q", top, project.path)  # which leaves the submodule empty
    refused = project.build(code=None).port()["failure"]
    assert "git submodule update --init" in refused["hint"], refused
    project.env["HARNESS_ALLOW_SOURCES"] = tmp_path.as_uri()

    assert project.build(cwd=project.path / "src", code=1).statuses() == {"runs": "Pass", "known": "Fail"}
    assert git(project.path, "status", "--porcelain") == ""
    project.run("test", "--update-baseline")
    assert ".harness/pkg-plist: 1 added" in project.run("makeplist").stdout
    assert "0 errors" in project.run("lint").stdout
    written = set(git(project.path, "status", "--porcelain", "-uall").split()[1::2])
    assert written == {
        f".harness/{name}" for name in ("baselines/all-fails.txt", "baselines/all-expected-skips.txt", "pkg-plist")
    }

    write(project.path, {"src/main.c": main + "int broken = missing;\n"})
    failed = project.build(code=1)
    assert failed.port()["failure"]["message"].startswith("src/main.c:3:")
    write(project.path, {"src/main.c": main + "int edited;\n"})
    assert "broken" in project.run("shell", "--run", failed.json["id"], "-c", "cat src/main.c").stdout
    assert "edited" in project.run("shell", "-c", "cat src/main.c").stdout

    for shard in ("1/2", "2/2"):
        project.run("test", "--shard", shard, "--logs", tmp_path / "shards")
    merged = project.run("merge", tmp_path / "shards", "--json")
    assert merged.statuses() == {"runs": "Pass", "known": "ExpectedFail"}
    assert merged.port()["checkout"]["edited"] == ["src/main.c"]
    commit(project.path, {"src/main.c": "all else\n"})
    package = folder_of(project, merged) / merged.port()["package"]["path"]
    assert project.run("reproduce", package, "latest").stdout.count("project/demo: identical") == 2


def test_findings_name_files_from_the_repository_s_top_and_quote_no_untracked_one(project, tmp_path):
    recipe = "name: demo\nspirv: {shaders: [{sources: 'shaders/*.comp'}]}\ndrivers: [lavapipe]\n"
    recipe += "tests: [{name: kernels, runner: kernels, cases: tests/cases.yaml}]\n"
    overrun = SCALE.replace("if (i < n)", "if (i <= n)")
    files = {"harness.yaml": recipe, "shaders/old.comp": overrun, "tests/cases.yaml": cases("old", "new")}
    repository(project.path, {f"gpu/{name}": text for name, text in files.items()})
    write(project.path, {"gpu/shaders/new.comp": overrun.replace("x[i] * factor;", "factor * x[i]; // unpublished")})
    project.run("keys", tmp_path / "keys")
    shared = ("--shared-cache", tmp_path / "shared")
    env = {"HARNESS_KEYS": str(tmp_path / "keys")}
    result = project.build("--line-coverage", *shared, cwd=project.path / "gpu", env=env, code=1)
    folder = project.path / "gpu/.harness/logs" / result.json["id"]
    assert result.test("old")["findings"][0]["excerpt"] and not result.test("new")["findings"][0]["excerpt"]
    results = json.loads((folder / "findings.sarif").read_text())["runs"][0]["results"]
    places = {json.dumps(each["locations"][0]["physicalLocation"]["artifactLocation"]) for each in results}
    assert places == {'{"uri": "gpu/shaders/old.comp"}', '{"uri": "gpu/shaders/new.comp"}'}
    assert "SF:gpu/shaders/old.comp\n" in (folder / "coverage.info").read_text()
    project.run("report", cwd=project.path / "gpu")
    assert (folder / "sources/gpu/shaders/old.comp").exists() and b"unpublished" not in all_bytes(folder)
    assert not [path for path in (tmp_path / "shared").rglob("*") if path.is_file()]


def test_a_golden_image_is_used_and_updated_where_the_project_keeps_it(project):
    from PIL import Image

    recipe = "name: demo\ntests: [{name: draw, script: cp made.png shot.png, pictures: {files: [shot.png]}}]\n"
    repository(project.path, {"harness.yaml": recipe})
    Image.new("RGB", (4, 4), "red").save(project.path / "made.png")
    project.run("test", "--update-baseline")
    (golden,) = (project.path / ".harness/baselines").rglob("*.png")
    golden.rename(kept := project.path / "expected.png")
    golden.symlink_to("../" * 6 + "expected.png")
    commit(project.path)
    project.run("test")
    Image.new("RGB", (4, 4), "blue").save(project.path / "made.png")
    assert "16 of 16 pixels differ" in project.run("test", code=1).stdout
    project.run("test", "--update-baseline")
    assert golden.is_symlink() and Image.open(kept).convert("RGB").getpixel((0, 0)) == (0, 0, 255)


@pytest.mark.long
def test_a_cluster_builds_a_project_and_gets_no_untracked_file(project, tmp_path, new_cache, monkeypatch):
    from distributed import LocalCluster

    recipe = f"name: demo\nbuild: {{script: cp a.txt out}}\n{STAGE_OUT}tests: [{{name: t, script: grep edited out}}]\n"
    repository(project.path, {"harness.yaml": recipe, "a.txt": "committed\n"})
    write(project.path, {"a.txt": "edited\n"})
    project.run("keys", tmp_path / "keys")
    project.env["HARNESS_KEYS"] = str(tmp_path / "keys")
    for name, value in (project.env | {"HARNESS_CACHE": new_cache()}).items():
        monkeypatch.setenv(name, value)
    alone = {"host": "127.0.0.1", "n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(processes=False, protocol="tcp", **alone) as cluster:
        flags = ("--scheduler", cluster.scheduler_address, "--shared-cache", tmp_path / "shared")
        result = project.build(*flags)
        assert result.statuses() == {"t": "Pass"} and result.port()["checkout"]["edited"] == ["a.txt"]
        write(project.path, {"notes.txt": "mine"})
        assert "git does not track notes.txt" in project.run("build", *flags, code=2).text
