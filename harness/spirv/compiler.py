"""Run the shader compiler over tasks, in a root of its own, and keep the manifest."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.engines.protocol import Exit, Job, Mount
from harness.errors import PortError
from harness.guest.protocol.compiler import Compilation, Compiled, Task
from harness.guest.protocol.wire import Refusal
from harness.guest.spirv.compilers.table import LANGUAGES
from harness.jail.guest import GUEST_MOUNT, Answers, call_guest
from harness.jail.jail import Jail
from harness.store.files import digest, file_digest, write_json
from harness.store.records import Exclusion, Manifest, Module

_VALIDATOR = "libshaderc1"
PACKAGES = tuple(sorted({"python3", _VALIDATOR, *(name for language in LANGUAGES for name in language.packages)}))
MANIFEST = "manifest.json"
# All of guest/ that the compiler runs.
_COMPILER_CODE = ("spirv/**/*.py", "module/**/*.py", "protocol/compiler.py", "protocol/wire.py")


class ShadersFailed(PortError):
    """Some modules did not compile or are invalid. The log has the compiler's own words on each."""

    def __init__(self, failed: Sequence[str], total: int) -> None:
        super().__init__(f"{len(failed)} of {total} SPIR-V modules failed, the first being {failed[0]}")
        self.failed = tuple(failed)


def compiler_files() -> list[Path]:
    return sorted(path for pattern in _COMPILER_CODE for path in GUEST_MOUNT.source.glob(pattern))


@functools.cache
def compiler_digest() -> str:
    """For the cache of modules alone. In a package it would make each new harness unable to reproduce the old."""
    return digest([file_digest(path) for path in compiler_files()])


def read_manifest(modules: Path) -> Manifest:
    path = modules / MANIFEST
    return msgspec.json.decode(path.read_bytes(), type=Manifest) if path.exists() else Manifest()


def compile_shaders(
    jail: Jail,
    tasks: Sequence[Task],
    *,
    view: Job,
    modules: Path,
    cache: Path,
    excluded: Sequence[Exclusion],
    jobs: int,
    log: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> Exit:
    """Add the tasks' modules to the folder and its manifest. `view` gives the mounts, folder and limits of the job."""
    before = read_manifest(modules)
    for name, count in Counter([*(m.name for m in before.modules), *(task.name for task in tasks)]).items():
        if count > 1 or len(name.encode()) > 240:
            problem = "two modules are named" if count > 1 else "too long a name for a module:"
            raise PortError(f'{problem} "{name}"', "a name is the source's stem and the variant; rename a variant")
    tools = jail.resolve(PACKAGES)
    tally = _Tally({task.name: task for task in tasks}, log, progress)
    request = Compilation(
        tasks=tuple(tasks),
        output="/mnt/modules",
        jobs=jobs,
        cache="/mnt/cache",
        tool=digest([tools.everything, compiler_digest()]),
    )
    own = (Mount(cache, "/mnt/cache", True), Mount(modules, request.output, True))
    job = replace(view, root=jail.root(tools, log), mounts=(*view.mounts, *own))
    try:
        done = call_guest(jail.engine, jail.cache, job, "spirv", request, Answers([Compiled], tally.take, log))
    except Refusal as refusal:
        raise PortError(f"the shaders were not compiled: {refusal}") from None
    if not done.ok:
        return done
    tally.close()
    log(f"=>> {len(tally.made) - tally.cached} modules compiled, {tally.cached} from the cache")
    if tally.failed:
        raise ShadersFailed(tally.failed, len(tasks))
    for module in tally.refused:
        (modules / f"{module.name}.spv").unlink(missing_ok=True)
    refusals = [
        Exclusion(source=t.source, variant=t.variant, reason=f"must not compile: {t.error}") for t in tally.refused
    ]
    manifest = Manifest(modules=(*before.modules, *tally.made), excluded=(*before.excluded, *excluded, *refusals))
    write_json(modules / MANIFEST, manifest)
    (modules / MANIFEST).chmod(0o644)
    return done


class _Tally:
    def __init__(self, tasks: dict[str, Task], log: Callable[[str], None], progress: Callable[[int, int], None]):
        self._pending, self._total, self._log, self._progress = tasks, len(tasks), log, progress
        self.made: list[Module] = []
        self.refused: list[Task] = []
        self.failed: list[str] = []
        self.cached = 0

    def take(self, result: Compiled) -> None:
        task = self._pending.pop(result.name)
        if task.error is not None and result.state == "failed" and task.error in result.messages:
            self.refused.append(task)
            self._log(f"=> {task.name} is refused by the compiler, as the recipe demands")
        elif task.error is not None:
            self.failed.append(task.name)
            self._say(task, f'{task.source}: error: must not compile, with "{task.error}"\n{result.messages}')
        elif result.state != "valid":
            self.failed.append(task.name)
            self._say(task, result.messages)
        else:
            self._say(task, result.messages)
            self._log(f"SPIR-V module {task.name}.spv {result.size} bytes sha256:{result.sha256[:16]}")
            facts = {name: getattr(result, name) for name in ("sha256", "size", "capabilities", "extensions")}
            self.made.append(Module(name=task.name, source=task.source, variant=task.variant, **facts))
            self.cached += result.cached
        self._progress(self._total - len(self._pending), self._total)

    def close(self) -> None:
        """Nothing is known of a module whose result did not arrive, so it has failed."""
        for task in self._pending.values():
            self.failed.append(task.name)
            self._say(task, f"{task.source}: error: no result arrived from the shader compiler")

    def _say(self, task: Task, messages: str) -> None:
        for line in filter(None, messages.split("\n")):
            marked = task.variant and re.search(r": (error|warning):", line)
            self._log(f"{line.rstrip()} [variant {task.variant}]" if marked else line)
