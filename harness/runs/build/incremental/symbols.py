"""Whether the programs that were linked with a shared library must be linked again, now that it is a new one."""

import struct
from pathlib import Path
from typing import NamedTuple

_OBJECT, _WEAK = 1, 2


class Symbols(NamedTuple):
    offered: frozenset[tuple[bytes, int]]  # each with its size, if it is a variable
    wanted: frozenset[bytes]  # those that no library with versions, such as the system's, has settled


def symbols_of(path: Path) -> Symbols | None:
    """None unless it is a usual 64-bit library. The library's own reader of symbols takes seconds for a large one."""
    from elftools.elf.elffile import ELFFile

    try:
        with path.open("rb") as file:
            elf = ELFFile(file)
            sections = [elf.get_section_by_name(name) for name in (".dynsym", ".dynstr", ".gnu.version")]
            if elf.elfclass != 64 or not elf.little_endian or any(part and part.compressed for part in sections):
                return None
            table, names, versions = (part.data() if part else b"" for part in sections)
        offered, wanted = set(), set()
        for number, (at, kind, _, section, _, size) in enumerate(struct.iter_unpack("<IBBHQQ", table)):
            name = names[at : names.index(b"\0", at)]
            if section:
                offered.add((name, size if kind & 15 == _OBJECT else 0))
            elif kind >> 4 != _WEAK and int.from_bytes(versions[2 * number : 2 * number + 2], "little") < 2:
                wanted.add(name)
    except Exception:  # a build may have left anything there, on which the library raises anything
        return None
    return Symbols(frozenset(offered), frozenset(wanted)) if table else None


def links_alike(old: Symbols | None, new: Symbols | None) -> bool:
    return old is not None and new is not None and old.offered <= new.offered and new.wanted <= old.wanted
