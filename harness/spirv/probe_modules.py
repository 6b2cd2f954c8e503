"""The modules of `harness probe --peak`."""

import platform
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.guest.probe.scenarios import SCENARIOS
from harness.guest.protocol.compiler import Compilation, Compiled, Task
from harness.guest.protocol.wire import Refusal
from harness.jail.guest import GUEST_MOUNT, Answers, call_guest
from harness.jail.jail import Jail
from harness.jail.tools import packages_for, tool_folder
from harness.recipe.places import BASE_ENV
from harness.spirv.compiler import PACKAGES
from harness.spirv.on_host import call_on_host
from harness.spirv.tools import NEWER_SHADERC
from harness.store.files import digest, tree_digest

SOURCES = GUEST_MOUNT.source / "probe/shaders"
# glslang learned these types after the version that the jail has.
NEWER_TYPES = ("bfloat16", "float8_e4m3", "float8_e5m2")
TIME_LIMIT = 600
_NEWER = "/mnt/shaderc"


def probe_modules(jail: Jail, log: Callable[[str], None], *, newer: bool = False, on_host: bool = False) -> Path:
    """Those of the newer types, by a pinned compiler, or else all others, by the system's.

    They are compiled and validated in the jail or, if `on_host`, with no container.
    """
    tasks = tuple(
        Task(
            name=s.name,
            source=f"{s.kind}.comp",
            target="vulkan1.3" if s.kind == "matrix" else "vulkan1.1",
            defines=s.defines,
        )
        for s in SCENARIOS.values()
        if s.kind != "copy" and (s.dtype in NEWER_TYPES) == newer
    )
    packages = packages_for(NEWER_SHADERC, platform.machine().replace("x86_64", "amd64")) if newer else ()

    def make(folder: Path) -> None:
        results: list[Compiled] = []
        said: list[str] = []
        answers = Answers([Compiled], results.append, said.append)
        libraries = tool_folder(jail, NEWER_SHADERC, packages, log) if newer else None
        with suppress(Refusal):  # results are then missing
            if on_host:
                request = Compilation(tasks=tasks, output=str(folder))
                env = {"LD_LIBRARY_PATH": str(libraries)} if libraries else {}
                call_on_host(jail.cache, "spirv", request, answers, seconds=TIME_LIMIT, cwd=SOURCES, env=env)
            else:
                request = Compilation(tasks=tasks, output="/mnt/modules")
                output = Mount(folder, request.output, writable=True)
                job = Job(
                    root=jail.root(jail.resolve(PACKAGES), log),
                    argv=(),
                    cwd=f"{GUEST_MOUNT.target}/probe/shaders",
                    env=BASE_ENV | ({"LD_LIBRARY_PATH": _NEWER} if libraries else {}),
                    mounts=(output, Mount(libraries, _NEWER)) if libraries else (output,),
                    limits=Limits(seconds=TIME_LIMIT),
                )
                call_guest(jail.engine, jail.cache, job, "spirv", request, answers)
        faults = [result.messages for result in results if result.state != "valid"]
        if faults or len(results) != len(tasks):
            hint = "install libshaderc1, or a container engine" if on_host else None
            raise HostError(f"the probe's shaders cannot be compiled: {(faults or said or [''])[-1]}", hint)

    return jail.cache.obtain("probe", digest([tree_digest(SOURCES), tasks, packages]), make)
