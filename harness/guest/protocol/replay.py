"""The conversation with `guest.replay`: for each line of the file `BELL`, it carries out the `Replay` in `REQUEST`.

All files lie in the folder `BOX`, which also has the case's module and arrays.
"""

from dataclasses import dataclass
from typing import Literal

from .checks import Found, NotChecked
from .kernels import Case

BOX = "/mnt/box"
BELL, REQUEST = "bell", "replay.json"
AFTER = ".after"  # ends the name of the file that has what a buffer, or the first level of an image, holds afterwards

End = Literal["finished", "crashed", "hung", "refused"]


@dataclass(frozen=True)
class Replays:
    checked: bool  # the checker layer is on


@dataclass(frozen=True)
class Replay:
    case: Case
    seconds: float


@dataclass(frozen=True)
class Replayed:
    end: End
    message: str = ""  # how it crashed, or why the case does not fit the module or the driver
    trespasses: tuple[str, ...] = ()  # writes outside a buffer
    found: tuple[Found, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
