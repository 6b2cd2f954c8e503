"""Unwinds snapshots with elfutils' eu-stack, in the root and with the mounts that the test had."""

import posixpath
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, structs

from harness.engines.protocol import Job, Mount
from harness.jail.jobs import ENV, run_for_lines
from harness.recipe.places import source_dir
from harness.recipe.port import PREFIX
from harness.store.files import inside, make_folder, walk
from harness.suites.running.backtraces.snapshots import Snapshot
from harness.suites.session import Session

STACKS = "/mnt/stacks"
MOST_FRAMES = 64
_SYMBOLS = "/mnt/symbols"
SCRIPT = f"""for name; do
    echo "SNAPSHOT $name"
    LD_LIBRARY_PATH=$0 "$0/eu-stack" --core="$name.core" --debuginfo-path=":.debug:/usr/lib/debug:{_SYMBOLS}" \\
        --source --inlines --build-id -n {MOST_FRAMES} 2>/dev/null
done"""


class Frame(Struct):
    address: int
    function: str
    offset: str = ""  # in its module
    place: str = ""  # FILE:LINE, from the top of the port's source if it lies there


Threads = dict[int, list[Frame]]


def unwind(session: Session, job: Job, unwinder: Mount, snapshots: Sequence[Snapshot]) -> dict[str, Threads]:
    with session.jail.cache.scratch() as symbols:
        _gather_unstripped(session, {each.path for snapshot in snapshots for each in snapshot.code}, symbols)
        job = structs.replace(
            job,
            argv=("sh", "-c", SCRIPT, unwinder.target, *(snapshot.name for snapshot in snapshots)),
            cwd=STACKS,
            env=ENV,
            mounts=(*job.mounts, unwinder, Mount(symbols, _SYMBOLS)),
            limits=structs.replace(job.limits, seconds=600, silence=120, output=64 << 20),
        )
        lines = run_for_lines(session.jail.engine, job).lines
    return read_stacks(lines, snapshots, f"{source_dir(session.port)}/")


def read_stacks(lines: Sequence[str], snapshots: Sequence[Snapshot], source: str) -> dict[str, Threads]:
    """From what `SCRIPT` prints. `source` is the folder, with its slash, that is taken off the names of files."""
    found: dict[str, Threads] = {snapshot.name: {} for snapshot in snapshots}
    threads, frames = Threads(), list[Frame]()
    for line in lines:
        if line.startswith("SNAPSHOT "):
            threads = found.get(line.split()[-1], {})
        elif thread := re.fullmatch(r"TID (\d+):", line):
            frames = threads.setdefault(int(thread[1]), [])
        elif frame := re.fullmatch(r"#\d+ +(?:0x)?([0-9a-f]+) *(.*)", line):
            frames.append(Frame(int(frame[1], 16), frame[2]))
        elif frames and (offset := re.fullmatch(r" +\[\w*\]@\w+(\+\w+)", line)):
            frames[-1].offset = offset[1]
        elif frames and (place := re.fullmatch(r" +(.+?:\d+)(?::\d+)?", line)):
            frames[-1].place = posixpath.normpath(place[1]).removeprefix(source).removeprefix("../src/")
    return found


def _gather_unstripped(session: Session, paths: set[str], folder: Path) -> None:
    """Installed files are stripped. Their originals in the build tree have the same build id, under which they go."""
    names = [path.removeprefix(f"{PREFIX}/") for path in paths if path.startswith(f"{PREFIX}/")]
    installed = [path for name in names if (path := inside(session.prefix(), name)) and path.is_file()]
    wanted = {identity for path in installed if (identity := _build_id(path, with_symbols=False))}
    for _, entry in walk(session.tree()) if wanted else ():
        runs = entry.is_file(follow_symlinks=False) and (entry.stat().st_mode & 0o100 or ".so" in entry.name)
        if runs and (identity := _build_id(Path(entry), with_symbols=True)) and identity in wanted:
            make_folder(home := folder / ".build-id" / identity[:2])
            shutil.copyfile(entry, home / f"{identity[2:]}.debug")
            wanted.remove(identity)
            if not wanted:
                break


def _build_id(path: Path, *, with_symbols: bool) -> str | None:
    from elftools.elf.elffile import ELFFile

    try:
        with path.open("rb") as file:
            elf = ELFFile(file)
            if elf.has_section(".symtab") != with_symbols:
                return None
            notes = elf.get_section_by_name(".note.gnu.build-id").iter_notes()
            return next(str(note["n_desc"]) for note in notes if note["n_type"] == "NT_GNU_BUILD_ID")
    except Exception:  # it is no ELF file, or has no id; on a damaged one the library raises anything
        return None
