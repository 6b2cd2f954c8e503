"""The default base, as a build on any other uses it for the tools that must not differ between bases."""

from harness.jail.jail import Jail


def usual_jail(jail: Jail) -> Jail:
    """What is resolved in it follows the same lock, and enters the same record."""
    if (base := jail.base.other("")) is jail.base:
        return jail
    usual = type(jail)(base)
    usual.pins, usual.used = jail.pins, jail.used
    return usual
