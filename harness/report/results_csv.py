"""`results.csv` in deqp-runner's form: name, status and seconds, sorted, with no header."""

import csv
import io
from pathlib import Path

from harness.store.files import write_atomic
from harness.store.records import RunRecord


def write_results(record: RunRecord, path: Path) -> None:
    """A name is `origin/driver/suite/test`. It starts with the origin, so no spreadsheet takes it for a formula."""
    rows = [
        (f"{port.name}/{test.driver or 'none'}/{test.suite}/{test.name}", test.status, f"{test.seconds:.3f}")
        for port in record.ports
        for test in port.tests
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sorted(rows))
    write_atomic(path, text.getvalue().encode(errors="backslashreplace"))
