"""Pictures that a test has made. The host compares each with its golden image."""

import re
from dataclasses import dataclass

FRAMES = "HARNESS_FRAMES"  # the variable that lists the frames to capture, in rising order and with commas between
FILES = "HARNESS_PICTURE_FILES"  # and the one that holds the globs of image files, one on each line
TESTS = "HARNESS_PICTURE_TESTS"  # and the one with the globs of the tests that present those frames, if not all do
OWN_FOLDER = ".pictures"  # in $HARNESS_ARTIFACTS, for what the harness itself gathers
TEST = "HARNESS_TEST"  # in a glob, it stands for the name of the test
MOST_PIXELS = 1 << 24
MOST_PICTURES = 100  # of one test


@dataclass(frozen=True)
class Raw:
    """How to read a file that holds nothing but texels, row after row."""

    format: int  # a VkFormat
    width: int
    height: int
    opaque: bool  # its alpha is not shown


@dataclass(frozen=True, kw_only=True)
class Shown:
    """On the channel: the running test has written a picture."""

    name: str  # among those of its test
    file: str = ""  # an image file or a NumPy array, relative to $HARNESS_ARTIFACTS
    flip: float | None = None  # the perceptual error that is allowed; None: as the suite says
    raw: Raw | None = None  # of a presented frame
    problem: str = ""  # why there is no file
    expected: str = ""  # a file like `file`, with which it is compared in place of a golden; only a failed test has one


def names_the_test(glob: str) -> bool:
    return bool(re.search(rf"\${TEST}\b|\$\{{{TEST}\}}", glob))
