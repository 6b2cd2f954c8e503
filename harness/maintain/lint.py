"""Checks recipes without building."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from harness.errors import InputError
from harness.jail.drivers import DRIVERS
from harness.jail.locks import LOCK, read_lock
from harness.phases.sanity import advice, check_port
from harness.recipe.graph import load_graph, needed_ports
from harness.recipe.patches import patch_files, read_patch
from harness.recipe.port import Port
from harness.recipe.tree import load_port
from harness.store.records import Record
from harness.suites.baseline import EVERY_DRIVER, KINDS, load_baseline
from harness.suites.run import check_suites
from harness.suites.session import Selection


class Remark(Record, frozen=True, kw_only=True):
    origin: str
    severity: Literal["error", "warning"]
    message: str
    hint: str | None = None


def lint(tree: Path, origins: Sequence[str]) -> Iterator[Remark]:
    """Each port is checked as it is by default, and with each option turned over."""
    sound = []
    for origin in origins:
        try:
            port = load_port(tree, origin)
            _check(port)
            for name, value in port.options.items():
                other = load_port(tree, origin, {name: not value})
                check_port(other)
                if needed_ports(other) != needed_ports(port):
                    load_graph(tree, [origin], {name: not value})
            yield from (Remark(origin=origin, severity="warning", message=text) for text in _warnings(port))
            sound.append(origin)
        except InputError as error:
            yield Remark(origin=origin, severity="error", message=error.message, hint=error.hint)
    try:
        load_graph(tree, sound)
    except InputError as error:
        yield Remark(origin="", severity="error", message=error.message, hint=error.hint)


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
    if not port.recipe.tests:
        yield "the port has no tests"
