"""Backtraces. The programs of `guest/stacks/` save a process's stacks, and the host turns those into text."""

from dataclasses import dataclass

PROGRAM = "HARNESS_SNAPSHOT"  # the variable that names the program; where it is not set, no stacks are saved
FOLDER = "HARNESS_STACKS"  # the one that names the folder of snapshots
FILES = (".txt", ".core")  # of one snapshot


@dataclass(frozen=True)
class Snapshot:
    """On the channel: a process is about to die of a signal, and its stacks lie in the folder under this name."""

    name: str
