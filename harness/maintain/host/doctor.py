"""What works on this host, and how to get the rest."""

import os
import platform
import pwd
import shutil
from contextlib import suppress
from pathlib import Path

from harness.engines.choose import ENGINES, fallback_allowed, last_resort_gaps, open_engine
from harness.engines.limits import allowance
from harness.engines.protocol import Limits
from harness.errors import HostError
from harness.jail.distributions.table import DEFAULT
from harness.jail.providers.apt.settings import host_settings
from harness.store.cache import Cache
from harness.store.records import Record

LEAST_FREE = 5 << 30


class Check(Record, frozen=True, kw_only=True):
    name: str
    ok: bool
    detail: str
    hint: str | None = None


def _engine(name: str, cache: Cache) -> Check:
    try:
        return Check(name=name, ok=True, detail=open_engine(name, cache).version)
    except HostError as error:
        return Check(name=name, ok=False, detail=error.message, hint=error.hint)


def _last_resort(cache: Cache, *, named: bool) -> Check:
    check = _engine("none", cache)
    if not check.ok or not (gaps := last_resort_gaps(cache)):
        return check
    hint = "isolation needs Landlock (Linux 5.19) and seccomp; without it, builds need --engine none"
    return Check(name="none", ok=named, detail="; ".join(gaps), hint=hint)


def _limits() -> Check:
    allowed = allowance(Limits())
    memory, temporary = (f"{size / (1 << 30):.1f} GiB" for size in (allowed.memory, allowed.temporary))
    detail = f"a job may use {memory} of memory, {temporary} of /tmp and {allowed.processes:,} processes"
    return Check(name="limits", ok=True, detail=detail)


def _has_ids() -> bool:
    with suppress(OSError, KeyError):
        owners = (f"{pwd.getpwuid(os.getuid()).pw_name}:", f"{os.getuid()}:")
        files = (Path(name).read_text().splitlines() for name in ("/etc/subuid", "/etc/subgid"))
        return bool(shutil.which("newuidmap")) and all(any(n.startswith(owners) for n in lines) for lines in files)
    return False


def _base() -> Check:
    other = f"or, with Docker, use --base-image {DEFAULT.image}"
    if not shutil.which("mmdebstrap"):
        return Check(name="mmdebstrap", ok=False, detail="not installed", hint=f"apt install mmdebstrap; {other}")
    if os.getuid() and not _has_ids():
        hint = f"apt install uidmap; usermod --add-subuids 200000-265535 --add-subgids 200000-265535 $USER; {other}"
        return Check(name="mmdebstrap", ok=False, detail="this user has no subordinate ids", hint=hint)
    return Check(name="mmdebstrap", ok=True, detail="makes the base system")


def _program(name: str, use: str) -> Check:
    found = bool(shutil.which(name))
    return Check(name=name, ok=found, detail=f"optional: {use}", hint=None if found else f"apt install {name}")


def examine(cache: Cache, wanted: str = "auto") -> tuple[list[Check], str | None]:
    """The checks, and the engine that a build would use when asked for the wanted one."""
    engines, base = [_engine(name, cache) for name, kind in ENGINES.items() if kind.isolates], _base()
    free, given = shutil.disk_usage(cache.top).free, "HARNESS_DEBIAN_MIRROR" in os.environ
    mirror = "HARNESS_DEBIAN_MIRROR" if given else "apt's settings" if host_settings().mirror else "the base's default"
    checks = [
        Check(
            name="host", ok=True, detail=f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
        ),
        *engines,
        base,
        Check(name="mirror", ok=True, detail=f"Debian's archive is taken from {mirror}"),
        Check(
            name="cache",
            ok=free >= LEAST_FREE,
            detail=f"{cache.top.parent}, {free / (1 << 30):.1f} GiB free",
            hint=None if free >= LEAST_FREE else "a large port needs 5 GiB: run `harness gc`, or set HARNESS_CACHE",
        ),
        _limits(),
        _program("git", "git: sources, --changed-since and the commit in a record"),
        _program("diffoscope", "a report on packages that differ"),
    ]
    has_base = base.ok or any(cache.top.glob("entries/bases/*"))
    working = [check.name for check in engines if check.ok and (has_base or check.name == "docker")]
    if wanted == "none" or (wanted == "auto" and not working and fallback_allowed()):
        checks.insert(len(engines) + 1, last_resort := _last_resort(cache, named=wanted == "none"))
        return checks, "none" if last_resort.ok else None
    return checks, next((name for name in working if wanted in ("auto", name)), None)
