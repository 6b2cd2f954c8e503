"""Has one container's test recorded, and writes its capture."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from harness.engines.protocol import Job, Mount
from harness.guest.protocol.capture import INDEX, Omitted
from harness.guest.protocol.journal import JOURNAL, Totals
from harness.guest.protocol.tests import Result
from harness.store.files import make_readable, write_json
from harness.suites.capturing.journal import move_blobs, read_journal, read_totals, start_journal
from harness.suites.judging.shader_names import ShaderNames
from harness.suites.session import Session

_MOUNT = "/mnt/journal"
_NOT_CAPTURED = {"draw": "draws", "trace": "ray traces", "generated": "commands that the device generates"}


class Recorder:
    """It does nothing unless the run asks for a capture."""

    def __init__(self, session: Session, suite: str, folder: Path) -> None:
        self._session, self._suite, self._folder = session, suite, folder
        self._asked = session.selection.capture

    def armed(self, job: Job) -> Job:
        if not self._asked:
            return job
        start_journal(self._folder, Totals(self._asked.most_bytes, self._asked.most_dispatches))
        mounts = (*job.mounts, Mount(self._folder, _MOUNT, writable=True))
        return structs.replace(job, mounts=mounts, env={**job.env, JOURNAL: _MOUNT})

    def write_capture(self, results: Sequence[Result]) -> None:
        """What a process does outside any test, as in a fixture, counts as the wanted test's."""
        if not self._asked:
            return
        make_readable(self._folder)
        session, target = self._session, Path(self._asked.folder)
        own = [result for result in results if f"{self._suite}/{result.name}" in session.selection.keywords]
        of_others = {number for result in results if result.marked for number in result.entered}
        of_others -= {number for result in own for number in result.entered}
        capture = read_journal(self._folder, ShaderNames(session.manifest, session.modules), of_others)
        omitted = (*capture.omitted, *_omitted(read_totals(self._folder), own, len(capture.dispatches)))
        move_blobs(self._folder, capture, target)
        write_json(target / INDEX, dataclasses.replace(capture, omitted=omitted))


def _omitted(totals: Totals, results: Sequence[Result], captured: int) -> Iterator[Omitted]:
    """The witness has counted the work that the recorder does not see."""
    counts = Counter[str]()
    for use in (use for result in results for use in result.uses):
        counts[use.kind] += use.count
    for kind, noun in _NOT_CAPTURED.items():
        if counts[kind]:
            yield Omitted(reason=f"{noun} are not captured", count=counts[kind])
    if counts["dispatch"] and not totals.processes:
        reason = f"the recorder was not active; see that VK_INSTANCE_LAYERS and {JOURNAL} reach the program"
        yield Omitted(reason=reason, count=counts["dispatch"], position=0)
    if totals.refused:
        full = totals.dispatches > totals.most_dispatches
        limit = f"{totals.most_dispatches:,} dispatches" if full else f"{totals.most_bytes:,} bytes"
        yield Omitted(reason=f"a capture holds at most {limit}", count=totals.refused, position=captured)
    if totals.lost:
        yield Omitted(reason="some of the capture could not be written to the disk", count=totals.lost)
