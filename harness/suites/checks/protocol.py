"""What a check is."""

import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct, field

from harness.engines.protocol import Mount
from harness.guest.protocol.checks import Seen
from harness.guest.protocol.tests import Result
from harness.jail.guest import GUEST_MOUNT, helper_command
from harness.store.cache import Cache
from harness.store.records import DriverRecord
from harness.suites.session import Selection


class Setup(Struct, frozen=True, kw_only=True):
    """What a check adds to the place where a suite runs."""

    env: dict[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()
    layers: tuple[str, ...] = ()


class Ground(Struct, frozen=True, kw_only=True):
    """Where checked programs run: in a container, or on the host, which needs no mounts."""

    selection: Selection
    cache: Cache
    owner: str  # of the folders that programs write to
    instrumented: Callable[[], Path]
    debug_modules: Callable[[], Path | None] = lambda: None
    on_host: bool = False

    def path(self, mount: Mount) -> str:
        return str(mount.source) if self.on_host else mount.target

    def helper(self, module: str, bytecode: str) -> str:
        """The line of shell with which a layer starts a program of guest/."""
        if not self.on_host:
            return helper_command(module, bytecode)
        start = f"import runpy, sys; sys.path.append({str(GUEST_MOUNT.source.parent)!r}); "
        start += f"runpy.run_module('guest.{module}', None, '__main__', True)"
        return shlex.join((sys.executable, "-I", "-S", "-X", "utf8", "-u", "-c", start))


class Trial(Protocol):
    """Runs tests of one suite again on one driver, with no check but the variation that `env` asks for."""

    driver: DriverRecord

    def run(self, names: Sequence[str], env: Mapping[str, str]) -> dict[str, Result]:
        """Each name gets a result: Missing, if the test was not reached. A suite that cannot list runs whole."""


class Check(Struct, frozen=True, kw_only=True):
    layer: str  # the one that must have been active
    default: bool = False  # it needs no second run, and shows the program the device as it is
    setup: Callable[[Ground], Setup] | None = None
    # Rewrites a result before it is judged, to turn the validation layer's errors into findings.
    interpret: Callable[[Selection, Result], Result] | None = None
    # Given the results of the first run, by name, it runs some again, and says what that showed of each.
    examine: Callable[[Trial, Mapping[str, Result]], Mapping[str, Seen]] | None = None
