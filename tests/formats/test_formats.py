"""A folder here is a run as a release wrote it. It is never edited: a new format gets a new folder."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from harness.inputs.build import build_recipe
from harness.jail.locks import read_lock
from harness.recipe.tree import load_port
from harness.runs.nights.history import read_history
from harness.runs.restore.package import restore_tree
from harness.runs.run import Run
from harness.suites.baselines.read import load_baseline

RUNS = sorted(path.parent for path in Path(__file__).parent.glob("*/run.json"))


def holds(read, stored):
    """Whether all that was stored is still there."""
    if isinstance(stored, dict):
        return all(key in read and holds(read[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(read) == len(stored) and all(map(holds, read, stored))
    return read == stored


@pytest.mark.parametrize("folder", RUNS, ids=[path.name for path in RUNS])
def test_what_a_release_stored_opens_whole(folder, tmp_path, plain_tree):
    run, port = Run.read(folder), load_port(folder / "tree", "demo/kept")
    (record,) = run.record.ports
    for value, path in (
        (run.record, folder / "run.json"),
        (read_history(run), folder / "nightly.json"),
        (run.manifest(record), folder / record.spirv.manifest),
        (read_lock(port.folder / "recipe.lock"), port.folder / "recipe.lock"),
    ):
        assert holds(msgspec.to_builtins(value), json.loads(path.read_text())), path
    assert load_baseline(port.folder, None).fails["s/bad"].message == "exit status 1"
    restore_tree(folder / record.package.path, tmp_path / "restored")
    assert load_port(tmp_path / "restored", "demo/kept").recipe == build_recipe(port)
    plain_tree.run("report", folder, "-o", tmp_path / "site")


def test_a_newer_format_is_refused_by_name(plain_tree):
    newer = shutil.copytree(RUNS[0], plain_tree.path / "newer")
    plain_tree.edit("newer/run.json", '"format": 1', '"format": 99')
    assert "format 99 is newer than this harness reads" in plain_tree.run("report", newer, code=2).stderr
