"""Makes a tree of recipes out of a run's folder."""

from pathlib import Path

from harness.errors import InputError
from harness.inputs.own_files import is_executable
from harness.runs.folder import TREE
from harness.runs.run import Run
from harness.store.files import copy_tree, inside
from harness.store.inputs import read_inputs


def copy_run_tree(run: Run, copy: Path) -> Path:
    """CI hands a run out as a zip file, which keeps no modes, so the record's are set."""
    if not (run.folder / TREE / "recipes").is_dir():
        raise InputError(f"{run.folder}: has no {TREE}/recipes", "the whole folder of the run is needed")
    copy_tree(run.folder / TREE, copy)
    for port in run.record.ports:
        for file in (item for item in read_inputs(port.inputs) if item.kind == "file"):
            name = f"recipes/{port.origin}/{file.name}"
            if "\0" not in name and (path := inside(copy, name)) and path.is_file():
                path.chmod(0o755 if is_executable(file) else 0o644)
    return copy
