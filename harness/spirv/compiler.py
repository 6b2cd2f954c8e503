"""Run the shader compiler over tasks, in a root of its own, and keep the manifest."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from harness.engines.protocol import Exit, Job, Mount
from harness.errors import PortError
from harness.jail.guest import GUEST_MOUNT, guest_argv, read_lines
from harness.jail.jail import Jail
from harness.spirv.tasks import Task
from harness.store.files import digest, file_digest, write_json
from harness.store.records import Exclusion, Manifest, Module

PACKAGES = ("libshaderc1", "python3")
MANIFEST = "manifest.json"


class ShadersFailed(PortError):
    """Some modules did not compile or are invalid. The log has the compiler's own words on each."""

    def __init__(self, failed: Sequence[str], total: int) -> None:
        super().__init__(f"{len(failed)} of {total} SPIR-V modules failed, the first being {failed[0]}")
        self.failed = tuple(failed)


class _Result(msgspec.Struct, frozen=True):
    name: str
    state: Literal["valid", "invalid", "failed"]
    messages: str = ""
    cached: bool = False
    sha256: str = ""
    size: int = 0
    capabilities: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()


@functools.cache
def compiler_digest() -> str:
    return digest([file_digest(path) for path in sorted((GUEST_MOUNT.source / "spirv").glob("*.py"))])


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
    with jail.cache.scratch() as folder:
        request = {"tasks": tasks, "jobs": jobs, "cache": "/mnt/cache", "output": "/mnt/modules"}
        write_json(folder / "request.json", request | {"tool": digest([tools.everything, compiler_digest()])})
        own = (Mount(folder, "/mnt/request"), Mount(cache, "/mnt/cache", True), Mount(modules, "/mnt/modules", True))
        argv = guest_argv("spirv", "/mnt/request/request.json")
        job = replace(view, root=jail.root(tools, log), argv=argv, mounts=(*view.mounts, GUEST_MOUNT, *own))
        reader = read_lines(tally.take)
        done = jail.engine.run(job, reader)
        reader.close()
    if not done.ok:
        return done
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
    return done


class _Tally:
    def __init__(self, tasks: dict[str, Task], log: Callable[[str], None], progress: Callable[[int, int], None]):
        self._tasks, self._log, self._progress = tasks, log, progress
        self.made: list[Module] = []
        self.refused: list[Task] = []
        self.failed: list[str] = []
        self.cached = 0

    def take(self, line: str) -> None:
        try:
            result = msgspec.json.decode(line, type=_Result)
        except msgspec.DecodeError:
            self._log(line)
            return
        task = self._tasks[result.name]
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
        self._progress(len(self.made) + len(self.refused) + len(self.failed), len(self._tasks))

    def _say(self, task: Task, messages: str) -> None:
        for line in filter(None, messages.split("\n")):
            marked = task.variant and re.search(r": (error|warning):", line)
            self._log(f"{line.rstrip()} [variant {task.variant}]" if marked else line)
