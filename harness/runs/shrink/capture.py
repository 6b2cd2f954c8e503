"""Runs one test of a stored run again, and records what it submits."""

from dataclasses import dataclass
from pathlib import Path

from harness.guest.protocol.capture import BLOBS, Blob, Capture
from harness.jail.jail import Jail
from harness.phases.progress import Observer
from harness.runs.run import Run
from harness.store.records import DriverRecord, PortRecord, TestRecord


@dataclass(frozen=True)
class Captured:
    folder: Path
    capture: Capture
    test: TestRecord  # what the test gave under the recorder, with no baseline applied
    driver: DriverRecord

    def path(self, blob: Blob) -> Path:
        return self.folder / BLOBS / blob

    def read(self, blob: Blob) -> bytes:
        return self.path(blob).read_bytes()


def capture_test(
    run: Run, port: PortRecord, test: TestRecord, driver: str, jail: Jail, folder: Path, observer: Observer
) -> Captured:
    """Build `port` as `run` did, from the cache if it can, and run `test` once on `driver`, alone and with no checks.

    `folder` must not exist yet, and becomes the capture. `driver` need not be one that the run used. A test that
    fails, crashes or hangs is captured like any other. If the port does not build, or the test does not run, a
    `HarnessError` says why.
    """
    raise NotImplementedError
