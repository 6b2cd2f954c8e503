"""The modules of `harness probe --peak`."""

import json
import subprocess
import sys
from pathlib import Path

import msgspec

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.guest.probe.scenarios import SCENARIOS
from harness.jail.apt import Log
from harness.jail.guest import GUEST_MOUNT, guest_argv
from harness.jail.jail import Jail
from harness.recipe.places import BASE_ENV
from harness.spirv.compiler import PACKAGES
from harness.spirv.tasks import Task
from harness.store.files import digest, tree_digest, write_json

SOURCES = GUEST_MOUNT.source / "probe/shaders"
# glslang learned these types after the version that the jail has. Where it lacks them, they are left out.
NEWER_TYPES = ("bfloat16", "float8_e4m3", "float8_e5m2")
TASKS = [
    Task(
        name=s.name,
        source=f"{s.kind}.comp",
        target="vulkan1.3" if s.kind == "matrix" else "vulkan1.1",
        defines=s.defines,
    )
    for s in SCENARIOS.values()
    if s.kind != "copy"
]


def probe_modules(jail: Jail, log: Log, *, on_host: bool = False) -> Path:
    """Compiled and validated in the jail or, if `on_host`, by the host's own libshaderc."""

    def make(folder: Path) -> None:
        with jail.cache.scratch() as scratch:
            places = (str(scratch), str(folder)) if on_host else ("/mnt/request", "/mnt/modules")
            write_json(
                scratch / "request.json",
                {"tasks": TASKS, "jobs": 1, "tool": "", "cache": places[0], "output": places[1]},
            )
            said = _on_host(scratch) if on_host else _in_jail(jail, scratch, folder, log)
        results = [json.loads(line) for line in said.splitlines() if line.startswith("{")]
        faults = [
            r["messages"] for r in results if r["state"] != "valid" and SCENARIOS[r["name"]].dtype not in NEWER_TYPES
        ]
        if faults or len(results) != len(TASKS):
            hint = "install libshaderc1, or a container engine" if on_host else None
            raise HostError(
                f"the probe's shaders cannot be compiled: {(faults or said.splitlines() or [''])[-1]}", hint
            )

    return jail.cache.obtain("probe", digest([tree_digest(SOURCES), msgspec.to_builtins(TASKS)]), make)


def _on_host(scratch: Path) -> str:
    argv = [sys.executable, "-m", "harness.guest.spirv", str(scratch / "request.json")]
    return subprocess.run(argv, cwd=SOURCES, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def _in_jail(jail: Jail, scratch: Path, folder: Path, log: Log) -> str:
    job = Job(
        root=jail.root(jail.resolve(PACKAGES), log),
        argv=guest_argv("spirv", "/mnt/request/request.json"),
        cwd=f"{GUEST_MOUNT.target}/probe/shaders",
        env=BASE_ENV,
        mounts=(
            GUEST_MOUNT,
            Mount(scratch, "/mnt/request", writable=True),
            Mount(folder, "/mnt/modules", writable=True),
        ),
        limits=Limits(seconds=600),
    )
    said = bytearray()
    jail.engine.run(job, said.extend)
    return said.decode(errors="replace")
