"""The Vulkan headers with which the harness's layers are compiled. They are the default base's on every base."""

from pathlib import Path

from harness.engines.protocol import Mount
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.jail.usual import usual_jail
from harness.store.files import digest, make_folder

PACKAGES = ("libvulkan-dev", "vulkan-utility-libraries-dev")
_FOLDER = "/opt/vulkan-headers"
# The warnings of a compiler that the layers were not written for are no fault.
FLAGS = " ".join((*(f"-I{_FOLDER}/{package}/usr/include" for package in PACKAGES), "-Wno-error"))


def compiler_of(jail: Jail) -> tuple[str, ...]:
    """The packages of the root in which they are compiled. It is the base's own, as they must load with its libc."""
    return ("gcc", "libc6-dev", *(PACKAGES if jail.base.other("") is jail.base else ()))


def foreign_headers(jail: Jail, log: Log) -> Mount | None:
    """None where the jail is the default base's, which installs them."""
    if (home := usual_jail(jail.for_port({}))).base is jail.base:
        return None
    from harness.jail.providers.apt.unstable import extract

    packages = [home.package(name) for name in PACKAGES]

    def unpack(folder: Path) -> None:
        for package, file in zip(PACKAGES, home.download(packages, log), strict=True):
            make_folder(folder / package)
            extract(file, folder / package, lambda name: name.removeprefix("./").startswith("usr/include/"))

    return Mount(jail.cache.obtain("tools", digest([package.sha256 for package in packages]), unpack), _FOLDER)
