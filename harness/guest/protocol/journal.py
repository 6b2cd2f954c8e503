"""What `guest/layers/recorder/` writes, from which the host makes a capture.

All processes of a test share one folder. Its file `journal` has an event on each line, among them `Omitted`, and
`blobs/` has the bytes that those name.
"""

import struct
from dataclasses import dataclass
from typing import NamedTuple

from .capture import Blob, Dispatch
from .witness import Stage

JOURNAL = "HARNESS_JOURNAL"  # the variable that names the folder
EVENTS_FILE, TOTALS_FILE = "journal", "totals"
TOTALS = struct.Struct("=8Q")


class Totals(NamedTuple):
    """The host sets the limits, and each process maps the file and counts in it."""

    most_bytes: int
    most_dispatches: int
    bytes: int = 0
    dispatches: int = 0
    refused: int = 0  # dispatches that came after a limit was reached
    lost: int = 0  # events that could not be written
    numbers: int = 0
    processes: int = 0


@dataclass(frozen=True, kw_only=True)
class Began:
    """The driver is about to run a dispatch, or to compile its shader."""

    number: int
    stage: Stage
    dispatch: Dispatch


@dataclass(frozen=True, kw_only=True)
class Ended:
    number: int
    after: tuple[Blob, ...] = ()  # for each descriptor with bytes, then each addressed buffer; empty if not saved
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entered:
    """On the test's channel, after each `Began`: it tells whose that is, where a process runs several tests."""

    number: int
