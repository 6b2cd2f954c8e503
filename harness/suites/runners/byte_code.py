"""Python packages with byte code for the jail's Python. On a read-only mount, no process could keep its own."""

import functools
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.engines.protocol import Job, Limits, Mount, Root
from harness.errors import HostError
from harness.jail.guest import GUEST_MOUNT
from harness.jail.jail import Jail
from harness.store.files import digest, file_digest, set_plain_modes, walk
from harness.store.tracer import installing

_IN_EACH_TEST = ("display", "kernels", "module", "protocol", "runner", "shaders", "vk")


def with_byte_code(
    jail: Jail, root: Root, files: Mapping[str, Path], target: str, only: Sequence[str] = ("",)
) -> Mount:
    """`only` are the folders to compile. A base system has one Python, and any other ignores this byte code."""

    def make(folder: Path) -> None:
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
        set_plain_modes(folder)
        argv = ("python3", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash")
        job = Job(
            root=root,
            argv=(*argv, *(f"{target}/{name}" for name in only)),
            env={"PATH": "/usr/bin"},
            mounts=(Mount(folder, target, writable=True),),
            limits=Limits(seconds=600),
        )
        said = bytearray()
        with installing("the harness's Python code"):
            ended = jail.engine.run(job, said.extend)
        if not ended.ok:
            raise HostError(f"Python does not work in the test root: {said.decode(errors='replace').strip()}")

    key = digest([jail.base.record.key, jail.identity, target, only, _digest_of(tuple(files.items()))])
    return Mount(jail.cache.obtain("python-vulkan", key, make), target)


def compiled_guest(jail: Jail, root: Root) -> Mount:
    """It stands in for `GUEST_MOUNT` where tests run."""
    return with_byte_code(jail, root, _guest_files(), GUEST_MOUNT.target, _IN_EACH_TEST)


@functools.cache
def _guest_files() -> dict[str, Path]:
    return {
        name: Path(entry.path)
        for name, entry in walk(GUEST_MOUNT.source)
        if entry.is_file() and "__pycache__/" not in name and not name.startswith("layers/")
    }


@functools.cache
def _digest_of(files: tuple[tuple[str, Path], ...]) -> str:
    return digest([(name, file_digest(path)) for name, path in files])
