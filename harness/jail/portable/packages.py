"""Downloads pinned packages and unpacks them, with no jail. Nothing here is imported once the cache is warm."""

import functools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.errors import HarnessError, HostError, PortError
from harness.jail.portable.debian_archives import debian_archives
from harness.jail.portable.host import ARCHITECTURE
from harness.jail.portable.kit import NoArchive
from harness.jail.providers import conda_forge
from harness.jail.providers.apt import settings, unstable
from harness.jail.tools import Tool
from harness.sources.download import download
from harness.store.cache import Cache
from harness.store.files import file_digest, walk
from harness.store.records import DebianPackage
from harness.web import NotServed

_AT_ONCE = 4


def unpack_tool(cache: Cache, tool: Tool, folder: Path, *, flat: bool) -> None:
    """With `flat`, its files are laid side by side."""

    def unpack(package: DebianPackage) -> None:
        with cache.scratch() as scratch:
            _fetch(package, scratch / "package")
            (content := scratch / "content").mkdir()
            (conda_forge if _is_conda(package) else unstable).extract(scratch / "package", content, tool.needs)
            for name, entry in list(walk(content)):
                if tool.needs(name) and not entry.is_dir(follow_symlinks=False):
                    target = folder / (entry.name if flat else name)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    (content / name).rename(target)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(unpack, tool.packages[ARCHITECTURE]))


def _is_conda(package: DebianPackage) -> bool:
    return package.path.startswith(f"{conda_forge.CHANNEL}/")


def _places(package: DebianPackage) -> Iterator[Callable[[Path], None]]:
    if _is_conda(package):
        yield from conda_forge.places(package.path.partition("/")[2])
        return
    for archive in debian_archives():
        yield functools.partial(download, f"{archive}/{package.path}", progress=lambda *_: None, verified=True)


def _fetch(package: DebianPackage, target: Path) -> None:
    errors, gone = [], True
    for get in _places(package):
        try:
            get(target)
        except HarnessError as error:
            errors.append(error.message)
            gone &= error.status in (404, 410) if isinstance(error, NotServed) else isinstance(error, PortError)
            continue
        if (found := file_digest(target)) == package.sha256:
            return
        errors.append(f"its sha256 is {found}, and {package.sha256} is pinned")
        gone = False
    why = f"cannot download {package.name} {package.version}: {'; '.join(errors)}"
    if _is_conda(package):
        raise HostError(why, conda_forge.NETWORK_HINT)
    if not errors:
        raise NoArchive("it comes from Debian, of which this host names no mirror", "set HARNESS_DEBIAN_MIRROR")
    if gone:
        message = f"Debian's mirror does not have {package.name} {package.version}"
        raise NoArchive(message, "upgrade the harness, or set HARNESS_DEBIAN_SNAPSHOT to an archive that has it")
    raise HostError(why, f"{settings.NETWORK_HINT}, or give --driver lavapipe")
