"""The distributions, in the order of `RELEASES` in configuration.py. Any other base is an image."""

from harness.jail.distributions.debian import Debian
from harness.jail.distributions.image import Image
from harness.jail.distributions.protocol import Distribution

DISTRIBUTIONS: tuple[Distribution, ...] = (
    Debian("trixie", newest="trixie-backports"),
    Debian("bookworm"),
    Debian("testing", newest="testing"),
    Debian("sid", newest="sid"),
)
DEFAULT = DISTRIBUTIONS[0]


def distribution_of(base: str) -> Distribution:
    """`base` is a configuration's."""
    return next((each for each in DISTRIBUTIONS if each.name == (base or DEFAULT.name)), None) or Image(base)
