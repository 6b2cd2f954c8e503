"""--update-baseline. Comments, and lines about tests that did not run, stay as they are."""

import re
from collections.abc import Sequence
from pathlib import Path

from harness.store.files import write_atomic
from harness.suites.baselines.read import (
    EVERY_DRIVER,
    baseline_file,
    is_entry,
    load_baseline,
    read_expectation,
    write_expectation,
)
from harness.suites.session import Tries
from harness.text import read_text


def update_baseline(folder: Path, driver: str | None, tests: Sequence[Tries]) -> list[str]:
    """Make these results the expected ones. Returns the names of the files that changed."""
    owner = driver or EVERY_DRIVER
    baseline, common = load_baseline(folder, driver), load_baseline(folder, None)
    stale: set[str] = set()
    fails, flakes, skips, no_longer_skips = [], [], [], set()
    for tries in tests:
        first = tries[0]
        name, judged = f"{first.suite}/{first.name}", baseline.judge(tries)
        exact = "^" + re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", name) + "$"
        if first.status != "Skip":
            no_longer_skips.add(exact)
        elif baseline.expected_skips is None or not baseline.may_skip(first):
            skips.append(exact)
        if judged.status == "Flake":
            flakes.append(exact)
        elif not judged.green and judged.status != "NoDispatch":
            stale |= {name, first.name}
            if not first.green:
                # A line that demanded a message must not become one that any failure satisfies.
                demanding = (expected := baseline.expectation(first)) and expected.message
                fails.append(write_expectation(name, first.status, _gist(first.message) if demanding else ""))
            elif driver and common.expectation(first):
                fails.append(write_expectation(name, "Pass"))
    paths = {kind: baseline_file(folder, owner, kind) for kind in ("fails", "flakes", "expected-skips")}
    old = _read(paths["fails"])
    drop = {line for line in old if is_entry(line) and read_expectation(line.strip(), paths["fails"], 0).name in stale}
    changed = {
        "fails": _edit(paths["fails"], drop, fails),
        "flakes": _edit(paths["flakes"], set(), flakes),
        # Even an empty file has a meaning: no test may skip.
        "expected-skips": _edit(paths["expected-skips"], no_longer_skips, skips, make=baseline.expected_skips is None),
    }
    return [paths[kind].name for kind, differs in changed.items() if differs]


def _gist(message: str) -> str:
    """Its first line, unless that is only the exit status."""
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    return next((line for line in lines if not line.startswith("exit status ")), "".join(lines[:1]))


def _read(path: Path) -> list[str]:
    return [line.rstrip() for line in read_text(path).rstrip("\n").split("\n")] if path.exists() else []


def _edit(path: Path, drop: set[str], add: list[str], *, make: bool = False) -> bool:
    old = _read(path)
    old = [] if old == [""] else old
    new = [line for line in old if line not in drop] + sorted(add)
    if new == old and not make:
        return False
    write_atomic(path, "".join(f"{line}\n" for line in new).encode())
    return True
