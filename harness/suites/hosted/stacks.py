"""Backtraces of a program of the host."""

import dataclasses
import os
import re
import subprocess
from pathlib import Path

from harness.errors import HarnessError
from harness.guest.protocol.tests import Result
from harness.jail.portable.kit import Kit
from harness.suites.running.backtraces.catcher import NOT_CAUGHT, catching
from harness.suites.running.backtraces.snapshots import read_snapshot
from harness.suites.running.backtraces.symbols import SCRIPT, read_stacks
from harness.suites.running.backtraces.tools import COMPILE_INTO
from harness.suites.running.backtraces.wording import backtrace


def catcher_variables(kit: Kit, env: dict[str, str], folder: Path) -> dict[str, str]:
    """None where the cache's path has a space, at which the dynamic linker would split it."""
    script = "cd stacks\n" + COMPILE_INTO.format('"$OUT"')
    catcher = str(kit.compiled("the catcher of crashes", script, ["stacks"], {}))
    return {} if re.search(r"\s", catcher) else catching(env, catcher, str(folder))


def with_backtrace(result: Result, kit: Kit, folder: Path, top: Path) -> Result:
    snapshots = [snapshot for name in result.snapshots if (snapshot := read_snapshot(folder, name))]
    text = f"No backtrace: {NOT_CAUGHT}." if result.status in ("Crash", "Timeout") else ""
    if snapshots:
        try:
            argv = ["/bin/sh", "-c", SCRIPT, str(kit.files("unwinder")), *(each.name for each in snapshots)]
            said = subprocess.run(argv, cwd=folder, env={"PATH": os.defpath}, capture_output=True).stdout
            threads = read_stacks(said.decode(errors="replace").splitlines(), snapshots, f"{top}/")
            text = backtrace([(each, threads[each.name]) for each in snapshots])
        except HarnessError as error:
            text = f"No backtrace: {error.message}."
    return dataclasses.replace(result, backtrace=text, snapshots=())
