"""The distributions, by name."""

from harness.jail.distributions.debian import TRIXIE
from harness.jail.distributions.protocol import Distribution

_ROWS: tuple[Distribution, ...] = (TRIXIE,)
DISTRIBUTIONS = {distribution.name: distribution for distribution in _ROWS}
DEFAULT = _ROWS[0]
