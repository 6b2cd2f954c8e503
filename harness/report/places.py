"""Where in the ports tree, or in the checkout, a finding lies."""

import os
from contextlib import suppress
from pathlib import Path

from harness.errors import HarnessError
from harness.recipe.git import Repository
from harness.recipe.patches import patch_files, patch_name
from harness.recipe.port import Port
from harness.recipe.yaml_loader import Document
from harness.store.files import inside
from harness.store.records import Finding
from harness.suites.own_sources import own_source
from harness.text import decode

Place = tuple[Path, int]


def recipe_place(port: Port, *keys: str | int) -> Place:
    with suppress(HarnessError):
        return port.recipe_file, Document(port.recipe_file).line_at(keys)
    return port.recipe_file, 1


def suite_place(port: Port, suite: str) -> Place:
    names = [each.name for each in port.recipe.tests]
    return recipe_place(port, "tests", names.index(suite)) if suite in names else (port.recipe_file, 1)


def file_place(port: Port, name: str) -> Path | None:
    """The user's file that a compiler, a test or a failure's lines name, in the checkout or among the port's own."""
    if not (found := own_source(port, name)) and port.checkout and not port.snapshot_of:
        with suppress(HarnessError):  # a failure's lines have the path in the repository
            repository = Repository.around(port.checkout)
            path = inside(repository.top, name) if "\0" not in name else None
            return path if path and path.is_relative_to(port.checkout) and os.path.isfile(path) else None
    return found


def source_place(port: Port, finding: Finding) -> Place | None:
    """Its line in a file of the tree, which a patch may have moved. With no line, it is the top of the shader."""
    file = finding.file or finding.shader
    if not file or not (path := own_source(port, file)):
        return None
    if not finding.line or not (text := _text(finding)) or not patch_files(port):
        return path, finding.line or 1
    return _nearest(path, text, finding.line)


def patch_place(port: Port, finding: Finding) -> Place | None:
    """Its line in the patch of its file, if the patch wrote that line."""
    if not finding.file or not (text := _text(finding)):
        return None
    patch = port.patch_folder / patch_name(finding.file)
    return _nearest(patch, text, 1, "+") if os.path.isfile(patch) else None


def _text(finding: Finding) -> str:
    return "".join(dict(enumerate(finding.excerpt, finding.excerpt_start)).get(finding.line or 0, "").split())


def _nearest(path: Path, text: str, near: int, mark: str = "") -> Place | None:
    lines = enumerate(decode(path.read_bytes(), "replace").split("\n"), 1)
    equal = [number for number, line in lines if "".join(line.split()) == mark + text]
    return (path, min(equal, key=lambda number: abs(number - near))) if equal else None
