"""The pictures of a run, as the report's script wants them. The report has its own copy of each file."""

import functools
import struct
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from harness.report.figures import VERDICTS, pictures_of
from harness.runs.compare.builds import changed_sources
from harness.runs.folder import TREE
from harness.runs.run import Run, label
from harness.runs.wording import visible
from harness.store.files import file_digest, write_atomic
from harness.store.picture_record import Picture
from harness.store.records import PortRecord, TestRecord
from harness.suites.baselines.files import FOLDER
from harness.suites.lines import picture_files

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


class _Image(NamedTuple):
    address: str
    width: int
    height: int


def _copied(run: Run, folder: Path, name: str) -> _Image | None:
    """None if the run lacks it. Runs come from other machines, so nothing but a PNG file is handed on."""
    if (source := run.file(name)) is None:
        return None
    with source.open("rb") as file:
        start, size = file.read(len(_PNG_START)), file.read(8)
    if start != _PNG_START or len(size) < 8 or not all(sides := struct.unpack(">II", size)):
        return None
    address = f"pictures/{file_digest(source)[:32]}.png"
    if not (folder / address).is_file():
        write_atomic(folder / address, source.read_bytes(), follow_link=False)
    return _Image(address, *sides)


def _changed_shaders(run: Run, previous: Run | None, port: PortRecord) -> set[str]:
    before = previous.port(port.name) if previous else None
    was, now = previous.manifest(before) if previous and before else None, run.manifest(port)
    return changed_sources(was, now) if was and now else set()


def _files(port: PortRecord, picture: Picture) -> dict[str, str]:
    """Of a picture that matches, the run may keep nothing but the golden image, with the rest of the recipe."""
    files = picture_files(picture)
    if not picture.matches or picture.expected or not picture.golden:
        return files
    written = (edit.golden for edit in port.baseline_edits if picture.got and f"{FOLDER}/{edit.file}" == picture.golden)
    golden = next(written, None) or f"{TREE}/recipes/{port.origin}/{picture.golden}"
    return dict.fromkeys(("expected", "got") if picture.verdict == "same" else ("expected",), golden) | files


def _entry(
    port: PortRecord, test: TestRecord, picture: Picture, changed: Collection[str], copy: Callable[[str], _Image | None]
) -> dict[str, object]:
    tone = "good" if picture.matches else "mild" if port.accepts(test) else "bad"
    shaders = sorted(test.shaders, key=lambda shader: shader not in changed)
    return {
        "title": visible(f"{port.name} {label(test)} {picture.name}"),
        "verdict": picture.verdict,
        "tone": tone,
        "status": visible(test.status + (f", by {test.excused_by}" if test.excused_by else "")),
        "message": visible(picture.message),
        "golden": visible(picture.golden),
        "shaders": [(visible(shader), shader in changed) for shader in shaders],
        "images": {role: copy(name) for role, name in _files(port, picture).items()},
    }


def gallery(run: Run, previous: Run | None, folder: Path) -> list[dict[str, object]]:
    """Copies their files into `folder`. The worst come first."""
    found = [(port, test, each) for port in run.record.ports for test, each in pictures_of(port)]
    found.sort(key=lambda item: (item[2].matches, item[0].accepts(item[1]), VERDICTS.index(item[2].verdict)))
    ports = {port.name: port for port, _, _ in found}
    changed = {name: _changed_shaders(run, previous, port) for name, port in ports.items()}
    copy = functools.cache(functools.partial(_copied, run, folder))
    return [_entry(port, test, picture, changed[port.name], copy) for port, test, picture in found]
