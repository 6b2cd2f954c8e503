"""Whether the programs and libraries in a folder were compiled in a flavor."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

from harness.jail.configuration import Flavor
from harness.store.files import walk

_ELF, _ARCHIVE = b"\x7fELF", b"!<arch>\n"
_LINKED = (b"\2\0", b"\3\0")  # an ELF file's type: a program, or a shared one
_PROCESSORS = (b"\x3e\0", b"\xb7\0")  # x86-64 and AArch64; a GPU's code comes in ELF files too
_PROBES = re.compile(r"(^|/)(CMakeFiles|meson-private)/")  # with which a build system tries the compiler
_UNDEFINED_ON = re.compile(rb"-fsanitize=[a-z,]*undefined[^\0]*")
_UNDEFINED_OFF = re.compile(rb"-fno-sanitize=[a-z,]*(all|undefined)")


def compiled_files(folder: Path, flavor: Flavor, *, since: float = 0) -> Iterator[tuple[str, str]]:
    """The name of each, and what of the flavor it was compiled without. Files older than `since` were not built."""
    for name, entry in walk(folder):
        if not entry.is_file(follow_symlinks=False) or _PROBES.search(name):
            continue
        if (status := entry.stat()).st_mtime < since or status.st_size < 64:
            continue
        with open(entry, "rb") as file:
            start = file.read(20)
            linked = start.startswith(_ELF) and start[16:18] in _LINKED and start[18:20] in _PROCESSORS
            if linked or start.startswith(_ARCHIVE):
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                    if linked or _has_objects(content):
                        yield name, " and ".join(_lacking(content, flavor))


def _has_objects(archive: mmap.mmap) -> bool:
    """Of compiled C or C++. Those for link-time optimization hold no machine code yet."""
    compiled = archive.find(b"GCC: (") >= 0 or archive.find(b"clang version") >= 0
    return compiled and archive.find(_ELF) >= 0 and archive.find(b".gnu.lto_") < 0


def _lacking(content: mmap.mmap, flavor: Flavor) -> list[str]:
    signs = {
        "clang": lambda: content.find(b"clang version") >= 0,
        # Only compiled code calls this. A file that was merely linked with the sanitizer names others.
        "asan": lambda: content.find(b"__asan_version_mismatch_check") >= 0,
        "ubsan": lambda: (
            content.find(b"__ubsan_handle_") >= 0
            or any(not _UNDEFINED_OFF.search(flags) for flags in _UNDEFINED_ON.findall(content))
        ),
    }
    lacking = [name for name in flavor.name.split("+") if not signs[name]()]
    return ["gcc", *lacking] if lacking and flavor.compiler == "gcc" and signs["clang"]() else lacking
