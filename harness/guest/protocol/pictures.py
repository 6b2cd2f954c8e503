"""Pictures that a test has made. The host compares each with its golden image."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Shown:
    """On the channel: the running test has written a picture."""

    name: str  # among those of its test
    file: str  # a PNG file, relative to $HARNESS_ARTIFACTS
    flip: float | None = None  # the perceptual error that is allowed; None: as the suite says
