"""The modules of `harness probe --peak`."""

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
from harness.recipe.places import BASE_ENV
from harness.spirv.compiler import PACKAGES
from harness.spirv.on_host import call_on_host
from harness.store.files import digest, tree_digest

SOURCES = GUEST_MOUNT.source / "probe/shaders"
# glslang learned these types after the version that the jail has. Where it lacks them, they are left out.
NEWER_TYPES = ("bfloat16", "float8_e4m3", "float8_e5m2")
TIME_LIMIT = 600
TASKS = tuple(
    Task(
        name=s.name,
        source=f"{s.kind}.comp",
        target="vulkan1.3" if s.kind == "matrix" else "vulkan1.1",
        defines=s.defines,
    )
    for s in SCENARIOS.values()
    if s.kind != "copy"
)


def probe_modules(jail: Jail, log: Callable[[str], None], *, on_host: bool = False) -> Path:
    """Compiled and validated in the jail or, if `on_host`, by the host's own libshaderc."""

    def make(folder: Path) -> None:
        results: list[Compiled] = []
        said: list[str] = []
        answers = Answers([Compiled], results.append, said.append)
        with suppress(Refusal):  # results are then missing
            if on_host:
                request = Compilation(tasks=TASKS, output=str(folder))
                call_on_host(jail.cache, "spirv", request, answers, seconds=TIME_LIMIT, cwd=SOURCES)
            else:
                request = Compilation(tasks=TASKS, output="/mnt/modules")
                job = Job(
                    root=jail.root(jail.resolve(PACKAGES), log),
                    argv=(),
                    cwd=f"{GUEST_MOUNT.target}/probe/shaders",
                    env=BASE_ENV,
                    mounts=(Mount(folder, request.output, writable=True),),
                    limits=Limits(seconds=TIME_LIMIT),
                )
                call_guest(jail.engine, jail.cache, job, "spirv", request, answers)
        faults = [r.messages for r in results if r.state != "valid" and SCENARIOS[r.name].dtype not in NEWER_TYPES]
        if faults or len(results) != len(TASKS):
            hint = "install libshaderc1, or a container engine" if on_host else None
            raise HostError(f"the probe's shaders cannot be compiled: {(faults or said or [''])[-1]}", hint)

    return jail.cache.obtain("probe", digest([tree_digest(SOURCES), TASKS]), make)
