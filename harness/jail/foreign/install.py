"""Installs the chosen packages with no network, and lets a job find them.

They lie in a folder and not in a layer, so that the engine none has them too. Their files are unpacked in a container,
since a recipe can name any package.
"""

import importlib.util
import posixpath
from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job, Limits, Mount, Root
from harness.errors import HostError, PortError
from harness.guest.protocol.install import CONDA_PREFIX, FOLDER, PKG_CONFIG_PATH, PYPI_PREFIX, Install
from harness.guest.protocol.wire import Refusal
from harness.jail.foreign.choose import Foreign
from harness.jail.guest import GUEST_MOUNT, Answers, call_guest
from harness.jail.jail import Jail
from harness.jail.jobs import ENV, Log
from harness.jail.tools import fetch_packages
from harness.recipe.port import PREFIX
from harness.store.files import copy_file, digest, file_digest, inside, set_plain_modes, walk

_FILES = "/mnt/packages"


def foreign_folder(jail: Jail, foreign: Foreign, root: Root, log: Log) -> Path:
    """Any root of the target gives the same folder."""
    code = [file_digest(path) for path in sorted(GUEST_MOUNT.source.glob("install/*.py"))]
    key = digest([foreign.target, foreign.packages, code])
    return jail.cache.obtain("depends", key, lambda folder: _install(jail, foreign, root, folder, log))


def _install(jail: Jail, foreign: Foreign, root: Root, folder: Path, log: Log) -> None:
    files = fetch_packages(jail, foreign.packages, log)
    names = [posixpath.basename(package.path) for package in foreign.packages]
    if files:
        log(f"=>> Installing {len(files)} packages of PyPI and conda-forge")
    wheels = tuple(f"{_FILES}/{name}" for name in names if name.endswith(".whl"))
    request = Install(wheels, tuple(f"{_FILES}/{name}" for name in names if not name.endswith(".whl")))
    libraries = [_library(name) for name, used in (("installer", wheels), ("rattler", request.conda)) if used]
    said: list[str] = []
    with jail.cache.scratch() as scratch:
        for file, name in zip(files, names, strict=True):
            copy_file(file, scratch / name)
        set_plain_modes(scratch)
        mounts = (Mount(folder, FOLDER, writable=True), Mount(scratch, _FILES), *libraries)
        job = Job(root=root, argv=(), env=ENV, mounts=mounts, limits=Limits(seconds=3600))
        try:
            ended = call_guest(jail.engine, jail.cache, job, "install", request, Answers([], print, said.append))
        except Refusal as refusal:
            raise PortError(f"cannot install {refusal}") from None
    if not ended.ok:
        raise HostError("\n".join(("the packages of PyPI and conda-forge could not be installed:", *said[-15:])))


def _library(name: str) -> Mount:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise HostError(f"the Python package `{name}` is not installed", "install ports-harness with its dependencies")
    return Mount(Path(spec.origin).parent, posixpath.join(posixpath.dirname(GUEST_MOUNT.target), name))


def with_foreign(job: Job, jail: Jail, foreign: Foreign | None, log: Log) -> Job:
    """Their programs and Python packages come before the root's, and their libraries after."""
    if foreign is None:
        return job
    folder, target = foreign_folder(jail, foreign, job.root, log), foreign.target
    conda = [CONDA_PREFIX] if any(package.path.startswith("conda-forge/") for package in foreign.packages) else []
    prefixes = [PYPI_PREFIX, *conda]
    listed = inside(folder, PKG_CONFIG_PATH)
    after = {
        # A wheel keeps its CMake files inside its Python package.
        "CMAKE_PREFIX_PATH": [*prefixes, f"{PYPI_PREFIX}/lib/python{target.python_series}/site-packages"],
        "PKG_CONFIG_PATH": listed.read_text("utf-8", "replace").split() if listed and listed.is_file() else [],
        # The root's folder is named, so that it also wins over the RUNPATH which CMake and meson give to a program.
        # conda's own programs have an RPATH, which comes first.
        "LD_LIBRARY_PATH": [f"/usr/lib/{_triplet(target.machine)}", f"{CONDA_PREFIX}/lib"] if conda else [],
    }
    env = {name: ":".join(filter(None, (job.env.get(name), *more))) for name, more in after.items() if more}
    path = job.env.get("PATH", "").split(":")
    own = path.index(f"{PREFIX}/bin") + 1 if f"{PREFIX}/bin" in path else 0
    env["PATH"] = ":".join((*path[:own], *(f"{prefix}/bin" for prefix in prefixes), *path[own:]))
    # Unlike PYTHONPATH, this survives a recipe's own PYTHONPATH, and Python reads the .pth files there.
    env["PYTHONUSERBASE"] = PYPI_PREFIX
    env["CCACHE_NAMESPACE"] = digest(foreign.packages)  # a compiler may be among them
    env |= {"CONDA_PREFIX": CONDA_PREFIX} if conda else {}
    return replace(job, env=job.env | env, mounts=(*job.mounts, Mount(folder, FOLDER)))


def _triplet(machine: str) -> str:
    return f"{machine.replace('ppc', 'powerpc')}-linux-gnu"


def file_names(folder: Path) -> set[str]:
    return {entry.name for _, entry in walk(folder)}
