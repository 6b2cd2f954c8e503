"""Checks recipes without building."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from harness.errors import InputError
from harness.inputs.checkout import sift
from harness.inputs.own_files import build_entries, test_entries
from harness.jail.drivers import DRIVERS
from harness.jail.locks import read_lock
from harness.phases.prepare.sanity import advice, check_port
from harness.phases.source.patching import refusals
from harness.recipe.graph import load_graph, needed_ports
from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import RECIPE, Port
from harness.recipe.tree import is_project, load_port, origins
from harness.sources.checkout.listing import list_checkout
from harness.sources.checkout.take import take
from harness.store.records import Record
from harness.suites.baselines.files import EVERY_DRIVER, KINDS
from harness.suites.baselines.read import load_baseline
from harness.suites.redundant import FILE as REDUNDANT
from harness.suites.run import check_suites
from harness.suites.runners.suite_keys import check_suite_keys
from harness.suites.session import Selection


class Remark(Record, frozen=True, kw_only=True):
    origin: str
    severity: Literal["error", "warning"]
    message: str
    hint: str | None = None


class Lint(Record, frozen=True, kw_only=True):
    origins: tuple[str, ...]
    remarks: tuple[Remark, ...]

    @property
    def errors(self) -> int:
        return sum(remark.severity == "error" for remark in self.remarks)

    @property
    def warnings(self) -> int:
        return len(self.remarks) - self.errors

    def passes(self, *, strict: bool = False) -> bool:
        return not (self.remarks if strict else self.errors)


def lint(tree: Path, wanted: Sequence[str] = ()) -> Lint:
    """With no origins, the whole tree."""
    chosen = tuple(wanted or origins(tree))
    remarks = [remark for origin in chosen for remark in _remarks(tree, origin)]
    broken = {remark.origin for remark in remarks if remark.severity == "error"}
    remarks += _graph_errors(tree, [origin for origin in chosen if origin not in broken])
    remarks += () if wanted or is_project(tree) else _strays(tree)
    return Lint(origins=chosen, remarks=tuple(_each_error_once(remarks)))


def _each_error_once(remarks: Sequence[Remark]) -> Iterator[Remark]:
    """Every port that needs a broken one meets the same error."""
    told = set[Remark]()
    for remark in remarks:
        if remark.severity == "warning" or replace(remark, origin="") not in told:
            told.add(replace(remark, origin=""))
            yield remark


def _error(origin: str, error: InputError) -> Remark:
    return Remark(origin=origin, severity="error", message=error.message, hint=error.hint)


def _remarks(tree: Path, origin: str) -> list[Remark]:
    """The port is checked as it is by default, and with each option turned over."""
    try:
        port = load_port(tree, origin)
        _check(port)
        for name, value in port.options.items():
            other = load_port(tree, origin, {name: not value})
            check_port(other)
            if needed_ports(other) != needed_ports(port):
                load_graph(tree, [origin], {name: not value})
        return [Remark(origin=origin, severity="warning", message=text) for text in _warnings(port)]
    except InputError as error:
        return [_error(origin, error)]


def _graph_errors(tree: Path, sound: Sequence[str]) -> Iterator[Remark]:
    try:
        load_graph(tree, sound)
    except InputError:
        for origin in sound:  # slower, but it finds each fault and its port
            try:
                load_graph(tree, [origin])
            except InputError as error:
                yield _error(origin, error)


def _strays(tree: Path) -> Iterator[Remark]:
    """What looks like a port or its patches, and is read by nothing."""
    recipes = tree / "recipes"
    found = [
        path for pattern in ("*/recipe.y*ml", "*/*/recipe.yml", "*/*/Recipe.yaml") for path in recipes.glob(pattern)
    ]
    texts = dict.fromkeys(found, f"a recipe is recipes/<category>/<name>/{RECIPE}")
    for path in tree.glob("patches/*/*"):
        if any(path.glob("patch-*")) and not (recipes / path.parent.name / path.name / RECIPE).exists():
            texts[path] = "there is no such port"
    for path, text in sorted(texts.items()):
        yield Remark(origin="", severity="warning", message=f"{path.relative_to(tree)} is not read: {text}")


def _check(port: Port) -> None:
    check_port(port)
    check_suite_keys(port)
    check_suites(port, Selection(drivers=tuple(DRIVERS)))
    for path in port.folder.glob("baselines/*-fails.txt"):
        load_baseline(port.folder, path.name.removesuffix("-fails.txt"))
    if port.checkout:
        sift(port, (*build_entries(port), *test_entries(port)), list_checkout(port.checkout))
    if port.lock_file.exists():
        read_lock(port.lock_file)
    for path in patch_files(port):
        if not re.search(rb"^(?:@@ -\d|\*{15}|diff --git )", read_patch(path), re.MULTILINE):
            raise InputError(
                f"{path}: holds no hunk, so it changes nothing",
                "write it with `git diff` or `harness makepatch`, or remove it",
            )
        for reason in refusals(read_patch(path)):
            raise InputError(f"{path}: {reason}")


def _warnings(port: Port) -> Iterator[str]:
    yield from advice(port)
    if port.checkout:
        yield from take(port, list_checkout(port.checkout), {}, None).record.doubts
    known = {f"{owner}-{kind}.txt" for owner in (EVERY_DRIVER, *DRIVERS) for kind in KINDS}
    for path in sorted(port.folder.glob("baselines/*.txt")):
        if path.name not in (*known, REDUNDANT):
            yield f"baselines/{path.name} is read for none of the built-in drivers; check the driver in its name"
    for suite in port.recipe.tests:
        for driver in suite.drivers.keys() - DRIVERS.keys():
            yield f'the suite "{suite.name}" leaves out "{driver}", which is no built-in driver'
    for phase in ("configure", "build", "stage"):
        for word in getattr(port.recipe, phase).args:
            if re.fullmatch(r"-[^\s=]+(=\S*)?( +-(D\w+(:\w+)?=|-\w)\S*)+", word) and "FLAGS" not in word.split()[0]:
                yield f'"{word}" reaches {phase} as one argument; write several as a list'
    if not port.recipe.tests:
        yield "the port has no tests; add a suite under `tests:`"
