"""What the portable drivers need of the host."""

import os
import platform
import sys
from contextlib import suppress

from harness.errors import HostError

ARCHITECTURE = "amd64"
_GLIBC = (2, 36)


def host_problem() -> HostError | None:
    """Why `harness run` cannot work here."""
    hint = "write a recipe, which is built and tested in a container: `harness init --here`"
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return HostError(
            f"its drivers are for Linux on x86_64, and this is {sys.platform} on {platform.machine()}", hint
        )
    found = ""
    with suppress(ValueError, OSError):
        found = (os.confstr("CS_GNU_LIBC_VERSION") or "").removeprefix("glibc ")
    if not found or tuple(map(int, found.split(".")[:2])) < _GLIBC:
        needed = ".".join(map(str, _GLIBC))
        return HostError(f"its drivers need glibc {needed}, and this host has {found or 'another C library'}", hint)
    return None


def has_loader() -> bool:
    import ctypes

    try:
        ctypes.CDLL("libvulkan.so.1")
    except OSError:
        return False
    return True
