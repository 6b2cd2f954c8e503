"""The distributions. The first is the default."""

from harness.jail.distributions.debian import TRIXIE
from harness.jail.distributions.protocol import Distribution

DISTRIBUTIONS: tuple[Distribution, ...] = (TRIXIE,)
DEFAULT = DISTRIBUTIONS[0]
