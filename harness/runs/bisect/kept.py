"""The answers that `nightly --bisect` leaves in a night's folder."""

import msgspec

from harness.runs.run import Run
from harness.store.bisect_record import BISECT_FORMAT, Bisection

BISECTION = "bisect.json"


def read_bisection(run: Run) -> Bisection | None:
    """A file that cannot be read costs a report only this part, and says so."""
    if not (path := run.file(BISECTION)):
        return None
    try:
        found = msgspec.json.decode(path.read_bytes(), type=Bisection)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        return Bisection.of([], [f"{BISECTION} is damaged: {error}"])
    return found if found.format <= BISECT_FORMAT else Bisection.of([], [f"{BISECTION} is of a newer harness"])
