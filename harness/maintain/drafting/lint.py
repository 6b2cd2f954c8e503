"""Checks recipes without building."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from harness.errors import InputError
from harness.jail.drivers import DRIVERS
from harness.jail.locks import LOCK, read_lock
from harness.phases.prepare.sanity import advice, check_port
from harness.recipe.graph import load_graph, needed_ports
from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import Port
from harness.recipe.tree import RECIPE, load_port
from harness.store.records import Record
from harness.suites.baselines.files import EVERY_DRIVER, KINDS
from harness.suites.baselines.read import load_baseline
from harness.suites.run import check_suites
from harness.suites.session import Selection


class Remark(Record, frozen=True, kw_only=True):
    origin: str
    severity: Literal["error", "warning"]
    message: str
    hint: str | None = None


def lint(tree: Path, origins: Sequence[str]) -> Iterator[Remark]:
    """Each port is checked as it is by default, and with each option turned over."""
    sound, errors = [], dict[str, Remark]()

    def note(origin: str, error: InputError) -> None:
        """A broken port that others need is reported once."""
        errors.setdefault(
            error.message, Remark(origin=origin, severity="error", message=error.message, hint=error.hint)
        )

    for origin in origins:
        try:
            port = load_port(tree, origin)
            _check(port)
            for name, value in port.options.items():
                other = load_port(tree, origin, {name: not value})
                check_port(other)
                if needed_ports(other) != needed_ports(port):
                    load_graph(tree, [origin], {name: not value})
            warnings = [Remark(origin=origin, severity="warning", message=text) for text in _warnings(port)]
            sound.append(origin)
        except InputError as error:
            warnings = []
            if error.message not in errors:
                note(origin, error)
                yield errors[error.message]
        yield from warnings
    reported = len(errors)
    try:
        load_graph(tree, sound)
    except InputError:
        for origin in sound:  # slower, but it finds each fault and its port
            try:
                load_graph(tree, [origin])
            except InputError as error:
                note(origin, error)
    yield from list(errors.values())[reported:]


def strays(tree: Path) -> Iterator[Remark]:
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
    check_suites(port, Selection(drivers=tuple(DRIVERS)))
    for path in port.folder.glob("baselines/*-fails.txt"):
        load_baseline(port.folder, path.name.removesuffix("-fails.txt"))
    if (port.folder / LOCK).exists():
        read_lock(port.folder / LOCK)
    for path in patch_files(port):
        if not re.search(rb"^(?:@@ -\d|\*{15}|diff --git )", read_patch(path), re.MULTILINE):
            raise InputError(f"{path}: holds no hunk", "`harness makepatch` writes patches")


def _warnings(port: Port) -> Iterator[str]:
    yield from advice(port)
    known = {f"{owner}-{kind}.txt" for owner in (EVERY_DRIVER, *DRIVERS) for kind in KINDS}
    for path in sorted(port.folder.glob("baselines/*.txt")):
        if path.name not in known:
            yield f"baselines/{path.name} is read for none of the built-in drivers"
    for suite in port.recipe.tests:
        for driver in suite.drivers.keys() - DRIVERS.keys():
            yield f'the suite "{suite.name}" leaves out "{driver}", which is no built-in driver'
    for phase in ("configure", "build", "stage"):
        for word in getattr(port.recipe, phase).args:
            if re.fullmatch(r"-[^\s=]+(=\S*)?( +-(D\w+(:\w+)?=|-\w)\S*)+", word) and "FLAGS" not in word.split()[0]:
                yield f'"{word}" reaches {phase} as one argument; write several as a list'
    if not port.recipe.tests:
        yield "the port has no tests"
