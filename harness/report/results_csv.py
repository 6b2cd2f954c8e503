"""`results.csv` in deqp-runner's form: name, status and seconds, sorted, with no header."""

import csv
import io
from pathlib import Path

from harness.store.files import write_atomic
from harness.store.records import RunRecord, TestRecord


def _status(test: TestRecord) -> str:
    """deqp-runner spells an improvement with the result that the test now gives."""
    if test.status != "UnexpectedImprovement":
        return test.status
    return f"{test.status}({next((each for each in test.tries if each in ('Pass', 'Warn', 'Skip')), 'Pass')})"


def write_results(record: RunRecord, path: Path) -> None:
    """A name is `origin/driver/suite/test`. It starts with the origin, so no spreadsheet takes it for a formula."""
    rows = [
        (f"{name}/{test.driver or 'none'}/{test.suite}/{test.name}", _status(test), f"{test.seconds:.3f}")
        for name, tests in ((port.name, port.tests) for port in record.ports)
        for test in tests
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sorted(rows))
    write_atomic(path, text.getvalue().encode(errors="backslashreplace"))
