"""Keeps a driver's libraries apart from those of the same name that a program has loaded.

The dynamic linker loads a name once, so a driver would get the program's older libstdc++, and fail. With both loaded,
it would bind each symbol to the first that has it, and so mix the two. Three edits of fixed size prevent that: the
libraries get names of their own, their symbol versions get hashes of their own, and no symbol is unique to the process.
"""

import mmap
import struct
from pathlib import Path

from elftools.elf.elffile import ELFFile

# A window's connection is made by the program's copy of these, so the driver must use that copy where there is one.
_SHARED = ("libxcb.so.1", "libX11.so.6", "libX11-xcb.so.1")
_PREFIX = "own"  # in place of "lib"
_SALT = 0x48524E53
_UNIQUE, _WEAK = 10, 2  # bindings of a symbol
_SYMBOL_SIZE, _SYMBOL_INFO = 24, 4


def make_private(folder: Path, entry: str) -> None:
    """Leave only the library `entry` and those that it needs, each as one file. Their search path is their folder."""
    needs: dict[str, list[str]] = {}
    queue = [entry]
    for name in queue:
        if name not in needs and (folder / name).exists():
            needs[name] = _needed(folder / name)
            queue += needs[name]
    renamed = {name: _PREFIX + name[len(_PREFIX) :] for name in needs if name not in (entry, *_SHARED)}
    files = {renamed.get(name, name): (folder / name).resolve() for name in needs}
    for path in list(folder.glob("*.so*")):
        if path.is_symlink() or path.resolve() not in files.values():
            path.unlink()
    for name, path in files.items():
        path.rename(folder / name)
        (folder / name).chmod(0o755)
        _edit(folder / name, renamed, versions=name in renamed.values())


def drop_exit_handlers(path: Path) -> None:
    """Have a library call a harmless function where it would register an exit handler or a global's destructor.

    This does for the validation layer what guest/stacks/exits.c does, also in a process where nothing is preloaded.
    """
    with path.open("r+b") as file:
        elf = ELFFile(file)
        (symbol,) = elf.get_section_by_name(".dynsym").get_symbol_by_name("__cxa_atexit")
        file.seek(elf.get_section_by_name(".dynstr")["sh_offset"] + symbol["st_name"])
        file.write(b"sched_yield\0")  # it has the same symbol version, a name that fits, and returns 0


def _needed(path: Path) -> list[str]:
    with path.open("rb") as file:
        return [tag.needed for tag in ELFFile(file).get_section_by_name(".dynamic").iter_tags("DT_NEEDED")]


def _edit(path: Path, renamed: dict[str, str], *, versions: bool) -> None:
    """`versions` says whether those that it defines are private too."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        elf = ELFFile(file)
        dynamic, symbols = elf.get_section_by_name(".dynamic"), elf.get_section_by_name(".dynsym")
        strings = elf.get_section_by_name(".dynstr")["sh_offset"]
        names = [(tag["d_val"], tag.needed) for tag in dynamic.iter_tags("DT_NEEDED")]
        names += [(tag["d_val"], tag.soname) for tag in dynamic.iter_tags("DT_SONAME")]
        hashes: list[int] = []  # their places in the file
        if section := elf.get_section_by_name(".gnu.version_r"):
            at = section["sh_offset"]
            for need, wanted in section.iter_versions():
                names.append((need["vn_file"], need.name))
                place = at + need["vn_aux"]
                for version in wanted if need.name in renamed else ():
                    hashes.append(place)
                    place += version["vna_next"]
                at += need["vn_next"]
        if versions and (section := elf.get_section_by_name(".gnu.version_d")):
            at = section["sh_offset"]
            for version, _ in section.iter_versions():
                hashes.append(at + 8)
                at += version["vd_next"]
        for offset, name in names:
            if name in renamed:
                data[strings + offset : strings + offset + len(_PREFIX)] = _PREFIX.encode()
        for at in hashes:
            struct.pack_into("<I", data, at, struct.unpack_from("<I", data, at)[0] ^ _SALT)
        start = symbols["sh_offset"]
        for at in range(start + _SYMBOL_INFO, start + symbols["sh_size"], _SYMBOL_SIZE):
            if data[at] >> 4 == _UNIQUE:
                data[at] = _WEAK << 4 | data[at] & 0xF
