"""Reads the recorder's journal. The test could write to its folder, so nothing there is trusted."""

import os
import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from harness.guest.protocol.capture import BLOBS, Blob, BufferRange, Capture, Dispatch, ImageView, Omitted
from harness.guest.protocol.journal import EVENTS_FILE, TOTALS, TOTALS_FILE, Began, Ended, Totals
from harness.guest.protocol.wire import MARK, Refusal
from harness.store.files import file_digest, inside, make_folder
from harness.suites.judging.shader_names import ShaderNames

_KINDS: dict[str, type[Began | Ended | Omitted]] = {kind.__name__: kind for kind in (Began, Ended, Omitted)}
_DAMAGED = "the test has damaged the files of its own capture"


class _Named(msgspec.Struct):
    event: str


def start_journal(folder: Path, limits: Totals) -> None:
    make_folder(folder / BLOBS)
    (folder / TOTALS_FILE).write_bytes(TOTALS.pack(*limits))
    (folder / EVENTS_FILE).touch()


def _file(folder: Path, name: str) -> Path:
    path = inside(folder, name)
    if not path or not path.is_file():
        raise Refusal(f"{_DAMAGED}: {name} is gone")
    return path


def read_totals(folder: Path) -> Totals:
    path = _file(folder, TOTALS_FILE)
    if path.stat().st_size != TOTALS.size:
        raise Refusal(f"{_DAMAGED}: {TOTALS_FILE} has another size")
    return Totals(*TOTALS.unpack(path.read_bytes()))


def _events(folder: Path) -> Iterator[Began | Ended | Omitted]:
    """A process may have died in the middle of a line, which then runs into the next."""
    with _file(folder, EVENTS_FILE).open("rb") as file:
        for line in (line.rpartition(MARK.encode())[2] for line in file if line.endswith(b"\n")):
            text = line.decode(errors="replace")  # an entry point's name may be any bytes
            try:
                yield msgspec.json.decode(text, type=_KINDS[msgspec.json.decode(text, type=_Named).event])
            except (msgspec.DecodeError, KeyError) as error:
                raise Refusal(f"{_DAMAGED}: {error}") from None


def read_journal(folder: Path, names: ShaderNames, of_others: Collection[int]) -> Capture:
    """`of_others` are the numbers of the entries that belong to other tests."""
    dispatches: dict[int, Dispatch] = {}
    omitted: dict[str, Omitted] = {}
    for event in _events(folder):
        if isinstance(event, Omitted):
            known = omitted.get(event.reason) or Omitted(reason=event.reason, count=0, position=len(dispatches))
            omitted[event.reason] = replace(known, count=known.count + 1)
        elif isinstance(event, Began) and event.number not in of_others:
            sources = tuple(name for name in names.sources(event.stage) if not name.startswith("sha256:"))
            constants = tuple(sorted(event.dispatch.constants, key=lambda constant: constant.id))
            dispatches[event.number] = replace(event.dispatch, sources=sources, constants=constants)
        elif isinstance(event, Ended) and event.number in dispatches:
            if dispatches[event.number].end == "compiling":
                del dispatches[event.number]
            else:
                dispatches[event.number] = _finished(dispatches[event.number], event)
    return Capture(dispatches=tuple(dispatches.values()), omitted=tuple(omitted.values()))


def _finished(dispatch: Dispatch, ended: Ended) -> Dispatch:
    blobs = iter(ended.after)
    descriptors = tuple(
        replace(
            each,
            buffer=each.buffer and replace(each.buffer, after=next(blobs, None) or None),
            image=each.image and replace(each.image, after=next(blobs, None) or None),
        )
        for each in dispatch.descriptors
    )
    addressed = tuple(replace(each, after=next(blobs, None) or None) for each in dispatch.addressed)
    problems = tuple(dict.fromkeys((*dispatch.problems, *ended.problems)))
    return replace(dispatch, descriptors=descriptors, addressed=addressed, problems=problems, end="finished")


def _blobs_of(dispatch: Dispatch) -> Iterator[Blob]:
    parts: list[BufferRange | ImageView | None] = [each.buffer or each.image for each in dispatch.descriptors]
    yield dispatch.module
    for part in filter(None, (*parts, *dispatch.addressed)):
        yield from filter(None, (part.before, part.after))


def move_blobs(folder: Path, capture: Capture, target: Path) -> None:
    """Only those that the capture names."""
    make_folder(target / BLOBS)
    for blob in {blob for dispatch in capture.dispatches for blob in _blobs_of(dispatch)}:
        path = _file(folder, os.path.join(BLOBS, blob.replace("\0", "")))
        if file_digest(path) != blob:
            raise Refusal(f"{_DAMAGED}: {path.name} has other bytes")
        shutil.move(path, target / BLOBS / blob)
