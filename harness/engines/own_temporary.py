"""A container's own /tmp and /dev/shm, measured from outside."""

import os
from contextlib import ExitStack, suppress

from harness.engines.census import Process

TEMPORARY = ("/tmp", "/dev/shm")


class OwnTemporary:
    """They are held open, so that they can be measured after the container's end too.

    The first processes, as many as `helpers`, are the engine's own and may be making the root still.
    """

    in_memory = True

    def __init__(self, opened: ExitStack, helpers: int) -> None:
        self._opened, self._helpers = opened, helpers
        self._folders: dict[str, int] = {}

    def used(self, processes: list[Process]) -> list[int]:
        for folder in TEMPORARY if len(processes) > self._helpers else ():
            if folder not in self._folders:
                with suppress(OSError):
                    self._folders[folder] = os.open(f"/proc/{processes[self._helpers].pid}/root{folder}", os.O_PATH)
                    self._opened.callback(os.close, self._folders[folder])
        return [(found.f_blocks - found.f_bfree) * found.f_frsize for found in map(os.statvfs, self._folders.values())]
