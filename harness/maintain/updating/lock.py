"""Writes the locks of ports, and of the ports that they need."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.errors import InputError
from harness.jail.jail import Jail
from harness.jail.locks import LOCK_FORMAT, Lock, Pins, read_lock
from harness.jail.tools import fetch_packages
from harness.maintain.debugging.states import visit_plans
from harness.phases.plan import Plan
from harness.phases.progress import Observer
from harness.phases.resolution import resolve
from harness.recipe.port import LOCK
from harness.runs.build.port import Workplace
from harness.runs.request import Request
from harness.spirv.tools import fetch_possible
from harness.store.files import write_json
from harness.store.records import Record


class Locked(Record, frozen=True, kw_only=True):
    origin: str
    lock: str  # its path in the tree
    packages: int


class _Versioned(msgspec.Struct):
    format: int


def lock_ports(request: Request, jail: Jail, observer: Observer, notify: Callable[[str], None]) -> list[Locked]:
    """Each lock gets today's packages for the options as they are given, and keeps what it pins for other options."""
    locked = []

    def write(plan: Plan, _: Workplace) -> None:
        origin, spirv, view = plan.port.origin, plan.port.recipe.spirv, jail.for_port({})
        lacking = fetch_possible(view, spirv.shaders, notify) if spirv and not jail.base.offline else set()
        pins = {name: root for name, root in resolve(plan, view).pins.items() if name not in lacking}
        path = request.ports[origin].lock_file
        kept = _pinned(path, jail.architecture, notify) if path.exists() else {}
        if not jail.base.offline:  # the base system's own too, since the jail's next update drops its copy of them
            fetch_packages(jail, [package for root in pins.values() for package in root if package.path], notify)
        write_json(path, Lock.of(jail.architecture, {**kept, **pins}), follow_link=True)
        packages = len({package for root in pins.values() for package in root})
        locked.append(Locked(origin=origin, lock=f"recipes/{origin}/{LOCK}", packages=packages))

    visit_plans(replace(request, locked=False), jail, observer, write)
    return sorted(locked, key=lambda entry: entry.origin)


def _pinned(path: Path, architecture: str, notify: Callable[[str], None]) -> Pins:
    try:
        lock = read_lock(path)
    except InputError as error:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            if msgspec.json.decode(path.read_bytes(), type=_Versioned).format > LOCK_FORMAT:
                raise
        notify(f"{error.message}; it is written anew, so lock the port's other options again")
        return {}
    if lock.architecture != architecture:
        hint = "remove the file if a lock for this host is to take its place"
        raise InputError(f"{path}: is for {lock.architecture}, and this host is {architecture}", hint)
    return lock.pins()
