"""What recipe code may see of this system: its programs, their settings and its GPUs, and nothing of the caller's."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_TOP = Path("/")
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "sys", "var/lib/dpkg", "var/cache/fontconfig")
_VENDORS = ("opt/amdgpu*", "opt/rocm*", "opt/nvidia", "opt/intel")
_GPUS = ("dri", "nvidia*", "nvhost*", "nvmap", "nvgpu", "kfd", "dxg", "mali*", "kgsl*", "dma_heap", "udmabuf")
# What is made or edited below /etc when software is installed, and holds no secret.
_SETTINGS = ("alternatives", "ld.so.*", "nsswitch.conf", "os-release", "localtime", "python3*", "fonts", "xml")
_PACKAGE_SETTINGS = ("dpkg", "apt/preferences*")
_GPU_SETTINGS = ("vulkan", "glvnd", "OpenCL", "drirc", "nvidia", "amd")
_MANIFESTS = ("/etc/vulkan/icd.d", "/usr/share/vulkan/icd.d", "/usr/local/share/vulkan/icd.d")
_CONFFILE = re.compile(rb"^ (/etc/\S+) ([0-9a-f]{32})", re.M)


def system_paths(cache: Path) -> list[Path]:
    """A checkout, a home or a cache that lies in one of the system's folders is left out."""
    tops = _matching(_TOP, (*_SYSTEM, *_VENDORS))
    near = [Path.cwd(), *Path.cwd().parents, *_matching(_TOP, ("usr/src/*", "usr/local/src/*"))]
    trees = [folder for folder in near if any(os.path.exists(folder / mark) for mark in (".git", "recipes"))]
    hidden = {cache, Path(os.path.expanduser("~")).resolve(), *trees} - set(tops)
    return [path for top in tops for path in _without(top, hidden)]


def settings() -> list[Path]:
    """Below /etc. A package's file counts while it is as shipped: it is by editing one that people add passwords."""
    found = _matching(Path("/etc"), (*_SETTINGS, *_PACKAGE_SETTINGS, *_GPU_SETTINGS))
    with suppress(FileNotFoundError):
        for name, shipped in _CONFFILE.findall(Path("/var/lib/dpkg/status").read_bytes()):
            with suppress(OSError), open(name, "rb") as file:
                if hashlib.md5(file.read(), usedforsecurity=False).hexdigest().encode() == shipped:
                    found.append(Path(os.fsdecode(name)))
    return found


def gpu_devices() -> list[Path]:
    return _matching(Path("/dev"), _GPUS)


def driver_files() -> list[Path]:
    """Drivers that lie outside the system's folders, each with the libraries beside it.

    The caller's variables choose them, and never a job's, which a recipe can set.
    """
    named = [word for name in ("VK_DRIVER_FILES", "VK_ICD_FILENAMES") for word in os.environ.get(name, "").split(":")]
    found = []
    for place in map(Path, filter(None, (*named, *_MANIFESTS))):
        for manifest in place.glob("*.json") if os.path.isdir(place) else [place]:
            with suppress(OSError, ValueError, LookupError, TypeError):  # the loader reports a bad manifest
                library = json.loads(manifest.read_bytes())["ICD"]["library_path"]
                found.append(manifest)
                if "/" in library:
                    found.append(library := manifest.parent / library)
                    if not _is_system(library):
                        found += library.parent.glob("*.so*")
    paths = {Path(os.path.abspath(path)) for path in found if os.path.isfile(path)}
    return sorted(path for path in paths if not _is_system(path) and not path.is_relative_to("/etc/vulkan"))


def _is_system(path: Path) -> bool:
    return any(Path(os.path.abspath(path)).is_relative_to(top) for top in _matching(_TOP, (*_SYSTEM, *_VENDORS)))


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if os.path.exists(path))


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    if path in hidden:
        return
    if not any(path in folder.parents for folder in hidden):
        yield path
        return
    for child in sorted(path.iterdir()):
        yield from _without(child, hidden)
