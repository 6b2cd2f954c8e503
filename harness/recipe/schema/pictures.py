"""A suite's `pictures` section."""

from typing import Annotated

from msgspec import Meta

from harness.recipe.schema.values import Section


class Pictures(Section, frozen=True, kw_only=True):
    """The pictures of each test that are compared with golden images."""

    frames: tuple[Annotated[int, Meta(ge=1)], ...] = ()  # presented frames, counted from 1
    stop: bool = False  # end the program after the last of them
    files: tuple[str, ...] = ()  # globs of the image files that a test writes
    tests: tuple[str, ...] = ("*",)  # patterns of the tests that must present those frames and write those files
    flip: Annotated[float, Meta(gt=0, lt=1)] | None = None  # the perceptual error that is allowed; left out: none
