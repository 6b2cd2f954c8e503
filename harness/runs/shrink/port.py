"""The ports tree that holds a case, and building it as its reader will."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import yaml

from harness.errors import HostError
from harness.jail.jail import Jail
from harness.jail.locks import Lock, Pins, read_lock
from harness.phases.plan import Settings
from harness.phases.progress import Unobserved
from harness.runs.execute import run_ports
from harness.runs.folder import TREE
from harness.runs.matrix import in_configuration
from harness.runs.request import load_request
from harness.runs.run import Run
from harness.runs.shrink.case import Case, Contents
from harness.runs.shrink.difference import beyond, tolerance_for
from harness.runs.shrink.kernel_case import KernelCase
from harness.runs.shrink.modules import target_of
from harness.runs.shrink.search import Shown
from harness.store.records import PortRecord, TestRecord, configured
from harness.suites.session import Selection

ORIGIN = "shrunk/case"
FOLDER = f"recipes/{ORIGIN}"

Files = dict[str, bytes]  # by their paths in the tree


def as_written(shown: Shown) -> Case:
    """The buffer that differs has the type of the elements that do."""
    case, difference = shown.case, shown.difference
    if not difference or len(case.held[difference.name].data) % np.dtype(difference.dtype).itemsize:
        return case
    return case.with_held(difference.name, replace(case.held[difference.name], dtype=difference.dtype))


def outputs_of(shown: Shown) -> list[str]:
    case, sides = shown.case, (shown.got, shown.expected)
    changed = (
        name for name, held in case.used.items() if any(side.get(name, held.data) != held.data for side in sides)
    )
    return list(dict.fromkeys((*case.outputs, *changed)))


def tolerances(shown: Shown, share: float | None) -> dict[str, Any]:
    """For each output. The one that differs keeps the tolerance that it was found with."""
    case, found = as_written(shown), {shown.difference.name: shown.difference.tolerance} if shown.difference else {}
    held = {name: case.held[name] for name in outputs_of(shown)}
    return {name: tolerance_for(each, each.seen(shown.expected[name]), share) for name, each in held.items()} | found


@dataclass(frozen=True, kw_only=True)
class PortWriter:
    shader: str  # its name, without a folder or an ending
    comment: str
    drivers: Sequence[str]
    env: Mapping[str, str]
    checks: Sequence[str] | None  # None for the usual ones
    timeout: float | None
    share: float | None

    def files(self, shown: Shown, assembly: str, expected: Contents | None = None) -> Files:
        written = KernelCase(as_written(shown), readable=True)
        if shown.difference:
            self._expect(written, shown, expected or shown.expected)
        else:
            _expect_nothing(written, shown.case)
        suite: dict[str, Any] = {"name": "kernels", "runner": "kernels"}
        suite |= {"env": dict(self.env)} if self.env else {}
        suite |= {"checks": list(self.checks)} if self.checks is not None else {}
        suite |= {"timeout": self.timeout} if self.timeout else {}
        recipe = {
            "name": ORIGIN.partition("/")[2],
            "version": "1.0",
            "comment": self.comment,
            "source": [{"path": "src"}],
            "spirv": {"shaders": [{"sources": "*.spvasm", "target": target_of(shown.case.program.module)}]},
            "drivers": list(self.drivers),
            "tests": [suite],
        }
        files = {
            "recipe.yaml": _yaml(recipe),
            f"src/{self.shader}.spvasm": assembly.encode(),
            "tests/cases.yaml": _yaml({"cases": [{"name": self.shader, "module": self.shader, **written.keys}]}),
            **{f"tests/{name}": data for name, data in written.files.items()},
        }
        return {f"{FOLDER}/{name}": data for name, data in files.items()}

    def _expect(self, written: KernelCase, shown: Shown, expected: Contents) -> None:
        for name, tolerance in tolerances(shown, self.share).items():
            held, entry = as_written(shown).held[name], written.entry_of(name)
            written.expect(name, expected[name])
            if limits := {key: value for key, value in vars(tolerance).items() if value}:
                entry["tolerance"] = limits
            values = held.seen(expected[name])
            idle = (held.seen(), np.zeros_like(values))
            if not np.isfinite(values).any() or not all(beyond(held, each, values, tolerance).any() for each in idle):
                entry["trivial"] = "it is what the good side gave"


def _expect_nothing(written: KernelCase, case: Case) -> None:
    """Any result will do, but a case must check something."""
    first, *others = case.used
    for name in others:
        written.entry_of(name)["scratch"] = True
    anything = {"expect": 0, "tolerance": {"absolute": 1e300}, "trivial": "the dispatch only has to come to its end"}
    written.entry_of(first).update(anything)


def _yaml(document: object) -> bytes:
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=120).encode()


def shader_name(sources: Sequence[str]) -> str:
    stem = Path(sources[0]).name.partition(".")[0] if sources else ""
    return re.sub(r"[^A-Za-z0-9_-]", "_", stem).strip("_-")[:60] or "shader"


def put(files: Files, tree: Path) -> None:
    for name, data in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(data)


class Builder:
    """`base` is the configuration of the failed port, without its flavor."""

    def __init__(self, jail: Jail, base: str) -> None:
        self._jail, self._base = jail, base

    def lock(self, files: Files, driver: str, pins: Pins) -> Files:
        """The file that pins an older driver, and else today's packages. Nothing, if no pins are needed."""
        if not pins:
            return {}
        name = f"{FOLDER}/{configured('recipe', self._base)}.lock"
        with self._jail.cache.scratch() as scratch:
            run, _ = self._run(files, scratch, Settings(until="package", selection=Selection(drivers=(driver,))))
            today = read_lock(run.folder / TREE / name).pins()
        return {name: msgspec.json.format(msgspec.json.encode(Lock.of(self._jail.architecture, {**today, **pins})))}

    def test(self, files: Files, driver: str, checks: Sequence[str] = ()) -> TestRecord | str:
        """The result of the tree's one test, or why there is none."""
        selection = Selection(drivers=(driver,), checks=tuple(checks))
        with self._jail.cache.scratch() as scratch:
            _, port = self._run(files, scratch, Settings(selection=selection, retest=True))
        return port.tests[0] if port.tests else port.failure.message if port.failure else port.reason

    def _run(self, files: Files, scratch: Path, settings: Settings) -> tuple[Run, PortRecord]:
        put(files, tree := scratch / "tree")
        settings = in_configuration(msgspec.structs.replace(settings, jobs=len(os.sched_getaffinity(0))), self._base)
        request = load_request(tree, [ORIGIN], settings, locked=any(name.endswith(".lock") for name in files))
        run = run_ports(request, self._jail, Unobserved())
        if run.record.outcome == "interrupted":
            raise KeyboardInterrupt
        port = run.record.ports[0]
        if (failure := run.record.failure or port.failure) and failure.host_fault:
            raise HostError(failure.message, failure.hint)
        return run, port
