"""What is built, from where, and why; on the in-process engine."""

import os
import subprocess

import pytest

from harness import InputError, Interrupted
from harness.engines.protocol import Exit
from harness.inputs.changes import changes
from harness.maintain.updating.lock import lock_ports
from harness.maintain.updating.makeplist import make_plist
from harness.phases.progress import Unobserved
from harness.store.cache import Cache
from harness.store.inputs import Input, read_inputs, stored_form
from tests.support.inprocess import InProcessWorkspace
from tests.support.tree import STAGE_OUT, write

RECIPE = """
env: {WORD: a}
options: {LOUD: {}}
depends: {build: [cc], run: [libx]}
extract: {post: 'true # extract'}
configure: {script: 'true # configure'}
build: {script: 'true # build'}
"""
FILES = {"src/out": "a\n", "files/f": "f", "tests/t": "true", "pkg-plist": "share/a/out\n"}
PATCH = "--- out.orig\n+++ out\n@@ -1 +1 @@\n-a\n+b\n"
TEST = "tests: [{name: t, script: 'sh $TESTSDIR/t'}]"
YAML = "recipes/demo/a/recipe.yaml"


@pytest.fixture
def port(plain_tree):
    return plain_tree.add("demo/a", RECIPE, STAGE_OUT, TEST, files=FILES, patches={"patch-x": PATCH})


def ran(port):
    return [phase.name for phase in port.phases if phase.status == "succeeded"]


@pytest.mark.parametrize(
    ("file", "old", "new", "changed", "first"),
    [
        (YAML, "WORD: a", "WORD: b", ("recipe", "env"), "setup"),
        ("recipes/demo/a/files/f", "f", "g", ("file", "files/f"), "setup"),
        (YAML, "# extract", "# other", ("recipe", "source"), "setup"),
        ("patches/demo/a/patch-x", "+b", "+c", ("patch", "patch-x"), "setup"),
        (YAML, "# build", "# other", ("recipe", "build"), "setup"),
        (YAML, "-m 644", "-m 755", ("recipe", "stage"), "run-depends"),
        (YAML, "env:", "comment: new\nenv:", ("recipe", "package"), "run-depends"),
    ],
)
def test_a_change_is_one_typed_input_and_spares_only_the_phases_before_it(
    plain_tree, port, workspace, file, old, new, changed, first
):
    before = workspace.build("demo/a", until="build").ports[0]
    plain_tree.edit(file, old, new)
    after = workspace.build("demo/a").ports[0]
    found = changes(read_inputs(before.inputs), read_inputs(after.inputs))
    assert [(change.kind, change.name) for change in found] == [changed]
    assert (ran(after)[0], after.key != before.key, after.green) == (first, True, True)


@pytest.mark.parametrize(
    "files", [{"tests/t": "true # new"}, {"baselines/all-skips.txt": "^other$"}, {"README": "x"}, {".env": "A=b"}]
)
def test_what_no_build_reads_changes_no_key(port, workspace, files):
    key = workspace.build("demo/a").ports[0].key
    write(port, files)
    assert [forecast.action for forecast in workspace.plan("demo/a")] == ["cached"]
    again = workspace.build("demo/a").ports[0]
    retested = next(iter(files)).startswith(("tests", "baselines"))
    assert (again.key, again.status, again.suites[0].from_run is None) == (key, "cached", retested)


def test_the_reason_names_packages_and_options_with_their_values(port, workspace):
    workspace.build("demo/a")
    workspace.versions["cc"] = "2"
    reasons = workspace.plan("demo/a", options={"LOUD": True})[0].reason.split(", ")
    assert (reasons[0], reasons[-1]) == ("option LOUD OFF -> ON", "cc 1 -> 2")


def test_a_run_with_nothing_to_do_starts_no_job(port, workspace):
    workspace.build("demo/a")
    workspace.engine.jobs.clear()
    assert (workspace.build("demo/a").outcome, workspace.engine.jobs) == ("pass", [])


def test_inputs_are_stored_and_read_back_whole(port, workspace):
    record = workspace.build("demo/a").ports[0]
    for stored in (record.inputs, record.test_inputs):
        assert stored_form(read_inputs(stored)) == stored
    assert Input("option", "LOUD", "OFF") in read_inputs(record.inputs)
    assert next(item.version for item in read_inputs(record.inputs) if item.name == "cc") == "1"


def test_a_cached_build_fails_once_what_it_needs_to_run_has_left_the_archive(port, workspace):
    workspace.build("demo/a")
    workspace.versions["libx"] = None
    failed = workspace.build("demo/a").ports[0]
    assert (failed.status, failed.failure.phase, failed.package) == ("failed", "run-depends", None)


def test_an_interrupt_ends_its_own_run_and_not_the_next(port, workspace):
    def interrupt(job):
        raise KeyboardInterrupt

    workspace.engine.before_job = interrupt
    with pytest.raises(Interrupted) as caught:
        workspace.build("demo/a")
    assert (caught.value.run.outcome, workspace.record().exit_code) == ("interrupted", 130)
    workspace.engine.before_job = lambda job: None
    assert workspace.build("demo/a").outcome == "pass"


def test_recipe_code_cannot_pass_its_failure_off_as_the_hosts(plain_tree, workspace):
    plain_tree.add("demo/a", "build: {script: 'echo cp: error writing x: No space left on device; false'}")
    run = workspace.build("demo/a")
    assert (run.exit_code, run.ports[0].failure.kind) == (1, "disk-full")
    workspace.engine.before_job = lambda job: Exit(137, "disk")
    assert workspace.build("demo/a").exit_code == 3


def test_a_skipped_port_names_the_one_that_held_it_up(plain_tree, workspace):
    plain_tree.add("demo/low", "build: {script: 'false'}")
    plain_tree.add("demo/high", "depends: {build: demo/low}")
    assert [(port.status, port.blocked_by) for port in workspace.build().ports] == [
        ("failed", None),
        ("skipped", "demo/low"),
    ]


def test_the_callers_umask_reaches_the_runs_files_and_not_the_package(plain_tree, port, workspace, tmp_path):
    plain_tree.edit(
        YAML, "true # build", 'find $WRKDIR/ $FILESDIR/ -printf "%m %P\\n" | sort > /tmp/list; mv /tmp/list out'
    )
    usual = workspace.build("demo/a")
    before = os.umask(0o077)
    try:
        strict = InProcessWorkspace(plain_tree.path, tmp_path / "other cache").build("demo/a")
    finally:
        assert os.umask(before) == 0o077
    assert "755 src\n" in workspace.installed(usual, "share/a/out")
    assert strict.ports[0].package.sha256 == usual.ports[0].package.sha256
    files = [workspace.folder(strict), *workspace.folder(strict).rglob("*")]
    assert [path for path in files if path.stat().st_mode & 0o077] == []


def test_shards_merge_to_the_results_of_one_run(plain_tree, workspace):
    plain_tree.add("demo/a", "tests: [{name: s, list: seq 5, script: 'test $1 != 4'}]")
    merged = workspace.merge([workspace.test("demo/a", shard=(index, 2)) for index in (1, 2)])
    whole = workspace.test("demo/a")
    assert (merged.outcome, merged.command) == ("fail", "merge")
    assert {t.name: t.status for t in merged.ports[0].tests} == {t.name: t.status for t in whole.ports[0].tests}
    assert workspace.compare(whole, merged).regressed is False


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"driver": ["lavapipe"]}, 'did you mean "drivers"'),
        ({"drivers": "lavapipe"}, "Expected `array`, got `str`"),
        ({"jobs": 0}, "jobs"),
        ({"until": "packge"}, 'did you mean "package"'),
        ({"shard": (3, 2)}, "no shard 3 of 2"),
        ({"options": {"LOD": True}}, 'did you mean "LOUD"'),
    ],
)
def test_a_wrong_argument_is_refused_by_name_before_anything_starts(port, workspace, given, message):
    with pytest.raises(InputError, match=message):
        workspace.build("demo/a", **given)
    assert not workspace.logs.exists()


def test_no_cache_holds_for_the_ports_that_are_only_needed_too(plain_tree, workspace):
    plain_tree.add("demo/low", "build: {script: date +%N > out}", STAGE_OUT)
    plain_tree.add("demo/a", "depends: {build: demo/low}")
    assert workspace.build("demo/a", cache=False).outcome == "pass"
    assert list(plain_tree.cache.glob("entries/*/*")) == []
    workspace.build("demo/a")
    assert [port.status for port in workspace.build("demo/a", cache=False).ports] == ["built", "built"]


def test_a_record_names_no_edit_of_a_baseline_that_could_not_be_made(port, workspace):
    write(port, {"tests/t": "false"})
    workspace.engine.before_job = lambda job: write(port, {"baselines": "in the folder's place"})
    run = workspace.test("demo/a", update_baseline=True)
    assert (run.outcome, run.ports[0].baseline_edits) == ("fail", ())


def test_a_changed_file_whose_name_is_not_utf_8_is_named(port, workspace):
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"]):
        git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org"]
        subprocess.run([*git, *words], cwd=workspace.tree, check=True)
    write(workspace.tree, {"caf\udce9.txt": ""})
    assert "caf\\udce9.txt" in workspace.build(changed_since="HEAD").notes[-1]


def test_a_maintainers_tool_keeps_wrong_input_apart_from_a_failed_port(plain_tree, workspace):
    low = plain_tree.add("demo/low")
    plain_tree.add("demo/a", "depends: {build: demo/low}")
    lock_ports(workspace.request("demo/a", {}), workspace.open_jail(), Unobserved(), print)
    write(low, {"recipe.yaml": "name: low\nversion: 1\ndepends: {build: cc}\n"})
    with pytest.raises(InputError, match="does not pin"):
        make_plist(workspace.request("demo/a", {"locked": True}), workspace.open_jail(), Unobserved())


def test_a_program_that_lives_on_keeps_nothing_from_gc(port, workspace):
    workspace.build("demo/a")
    assert len(entries := list(workspace.cache.glob("v1/entries/*/*/*/"))) > 3
    cache = Cache(workspace.cache)
    assert [entry for entry in entries if not cache.discard(entry, entry.name)] == []


def test_the_snapshot_holds_the_folders_that_tests_link_to(plain_tree, workspace):
    folder = plain_tree.add("demo/a", "tests: [{name: t, script: 'sh $TESTSDIR/more/t'}]", files={"data/t": "true"})
    write(folder, {"tests/own": "", ".env": "secret"})
    for name, target in {"tests/more": "../data", "data/loop": "../data", "tests/up": ".."}.items():
        (folder / name).symlink_to(target)
    run = workspace.build("demo/a")
    assert (run.outcome, list(workspace.folder(run).rglob(".env"))) == ("pass", [])
    write(folder, {"data/t": "false"})
    assert workspace.build("demo/a").outcome == "fail"
