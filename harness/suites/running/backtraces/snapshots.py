"""Reads the notes that `guest/stacks/snapshot` writes beside a core file. A test could have written them too."""

import posixpath
import re
from pathlib import Path

from msgspec import Struct

from harness.store.files import inside

_MOST_BYTES = 1 << 20


class Code(Struct, frozen=True):
    start: int
    end: int
    path: str  # empty for code that was made at run time


class ThreadNote(Struct, frozen=True):
    name: str
    running: bool


class Snapshot(Struct, frozen=True, kw_only=True):
    name: str
    program: str  # without its folder
    command: str
    signal: int  # 0 for a hang
    address: str  # of the access that faulted
    called: str  # an address that the process jumped to, and that holds no code
    has_children: bool
    threads: dict[int, ThreadNote]  # the one that crashed comes first
    code: tuple[Code, ...]
    refused: str  # why it could not be looked at, wholly or in part

    def code_at(self, address: int) -> Code | None:
        return next((each for each in self.code if each.start <= address < each.end), None)


def read_snapshot(folder: Path, name: str) -> Snapshot | None:
    path = inside(folder, f"{name}.txt") if re.fullmatch(r"[\d-]{1,60}", name, re.ASCII) else None
    if path is None or not path.is_file():
        return None
    with path.open("rb") as file:
        text = file.read(_MOST_BYTES).decode(errors="replace")
    said = {key: value.strip() for key, _, value in (line.partition(" ") for line in text.split("\n"))}
    threads = re.findall(r"^thread (\d{1,9}) (.) (.*)", text, re.MULTILINE)
    code = re.findall(r"^code ([0-9a-f]{1,16}) ([0-9a-f]{1,16}) (.*)", text, re.MULTILINE)
    return Snapshot(
        name=name,
        program=posixpath.basename(said.get("program", "")),
        command=said.get("command", ""),
        signal=int(number[0]) if (number := re.fullmatch(r"[0-9]{1,2}", said.get("signal", ""))) else 0,
        address=said.get("address", ""),
        called=said.get("called", ""),
        has_children=said.get("children") == "1",
        threads={int(id_): ThreadNote(title, state == "R") for id_, state, title in threads},
        code=tuple(Code(int(start, 16), int(end, 16), file) for start, end, file in code),
        refused=said.get("refused", ""),
    )
