"""The pytest plugin and ctest's launcher may find themselves inside a run that is under way."""

import os

from harness.errors import InputError
from harness.guest.protocol.tests import CHANNEL

WHOLE = "HARNESS_ONE_TEST"  # set where the run takes its whole command for one test


def is_followed() -> bool:
    """Whether that run has the proof of each test already, so that they have nothing to do."""
    if CHANNEL in os.environ and os.environ.get(WHOLE):
        raise InputError(
            "`harness run` takes its whole command for one test, so the tests inside it can have no proof of their own",
            "give pytest or ctest itself as the command, or leave `harness run` out",
        )
    return CHANNEL in os.environ
