"""What the run record holds of pictures."""

from typing import Literal

from msgspec import Struct


class Picture(Struct, frozen=True, kw_only=True):
    """A test's picture beside its golden image. The three files are PNG, relative to the run's folder.

    A picture that is the same as its golden has none of them, and neither has one in a reused result.
    """

    name: str  # among those of its test, as in "frame-20"
    verdict: Literal["same", "close", "different", "new", "missing"]  # new: it has no golden; missing: it was not made
    golden: str  # relative to the port's folder; for a new picture, where it would lie; empty if it needs none
    message: str = ""  # one sentence on how it differs
    width: int = 0  # of the picture that the test made
    height: int = 0
    differing_pixels: int = 0
    error: float | None = None  # by FLIP, from 0 to 1
    limit: float | None = None  # the error that is allowed; None where the pixels must be the same
    expected: str | None = None
    got: str | None = None
    difference: str | None = None

    @property
    def matches(self) -> bool:
        return self.verdict in ("same", "close")

    @property
    def sentence(self) -> str:
        return " ".join(f"picture {self.name}: {self.message}".split())
