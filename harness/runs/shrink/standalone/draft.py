"""The program while it is being written."""

from collections.abc import Callable
from dataclasses import dataclass, field

from harness.runs.shrink.standalone.c_text import Names
from harness.runs.shrink.standalone.fault import CannotWrite, Fault
from harness.runs.shrink.standalone.needs import Needs

MOST_BYTES = 16 << 20  # of data; in C they take three times as much


@dataclass
class Draft:
    fault: Fault
    needs: Needs
    names: Names = field(default_factory=Names)
    arrays: list[str] = field(default_factory=list)
    held: dict[str, bytes] = field(default_factory=dict)  # what each array holds
    # The statements, in the order in which they run.
    creations: list[str] = field(default_factory=list)
    uploads: list[str] = field(default_factory=list)

    def add_array(self, name: str, data: bytes, write: Callable[[str, bytes], str]) -> str:
        self.held[name] = data
        if sum(map(len, self.held.values())) > MOST_BYTES:
            raise CannotWrite(f"its buffers and images hold more than {MOST_BYTES >> 20} MiB")
        self.arrays.append(write(name, data))
        return name
