"""What a check is."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from msgspec import Struct, field

from harness.engines.protocol import Mount
from harness.guest.protocol.checks import Seen
from harness.guest.protocol.tests import Result
from harness.store.records import DriverRecord
from harness.suites.session import Session


class Setup(Struct, frozen=True, kw_only=True):
    """What a check adds to the place where a suite runs."""

    env: dict[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()
    layers: tuple[str, ...] = ()


class Trial(Protocol):
    """Runs tests of one suite again on one driver, with no check but the variation that `env` asks for."""

    driver: DriverRecord

    def run(self, names: Sequence[str], env: Mapping[str, str]) -> dict[str, Result]:
        """Each name gets a result: Missing, if the test was not reached. A suite that cannot list runs whole."""


class Check(Struct, frozen=True, kw_only=True):
    layer: str  # the one that must have been active
    default: bool = False  # it needs no second run, and shows the program the device as it is
    setup: Callable[[Session], Setup] | None = None
    # Rewrites a result before it is judged, to turn the validation layer's errors into findings.
    interpret: Callable[[Session, Result], Result] | None = None
    # Given the results of the first run, by name, it runs some again, and says what that showed of each.
    examine: Callable[[Trial, Mapping[str, Result]], Mapping[str, Seen]] | None = None
