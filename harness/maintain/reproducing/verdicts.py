"""What came of building again."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from harness.maintain.reproducing.differences import Difference, differences, diffoscope, other_inputs
from harness.recipe.port import slug
from harness.runs.run import Run
from harness.runs.wording import trouble
from harness.store.files import file_digest
from harness.store.records import PortRecord, Record

_IN_STEPS = "the run brought an earlier build up to date; `harness reproduce ORIGIN` compares two clean builds"


class Verdict(Record, frozen=True, kw_only=True):
    origin: str
    result: Literal["identical", "different", "fails again", "failed", "no longer fails"]
    sha256: tuple[str, ...] = ()
    differences: tuple[Difference, ...] = ()
    message: str = ""
    diffoscope: str | None = None


def compare_files(origin: str, first: Path, second: Path, reports: Path) -> Verdict:
    hashes = (file_digest(first), file_digest(second))
    if hashes[0] == hashes[1]:
        return Verdict(origin=origin, result="identical", sha256=hashes[:1])
    report = diffoscope(first, second, reports / f"{slug(origin)}.diffoscope.txt")
    found = tuple(differences(first, second))
    return Verdict(
        origin=origin, result="different", sha256=hashes, differences=found, diffoscope=str(report) if report else None
    )


def compare_runs(ports: Sequence[PortRecord], old: Run, new: Run, reports: Path) -> Iterator[Verdict]:
    for before in ports:
        origin, after = before.name, new.port(before.name)
        assert after
        if before.package and after.package:
            first, second = old.file(before.package.path), new.folder / after.package.path
            hashes = (before.package.sha256, after.package.sha256)
            if first:
                verdict = compare_files(origin, first, second, reports)
                in_steps = before.incremental and verdict.result == "different"
                yield replace(verdict, message=_IN_STEPS) if in_steps else verdict
            elif hashes[0] == hashes[1]:
                yield Verdict(origin=origin, result="identical", sha256=hashes[:1])
            else:
                yield Verdict(origin=origin, result="different", sha256=hashes, message="the run's package is not kept")
        inputs = tuple(other_inputs(before.inputs, after.inputs)) if before.key and after.key else ()
        if not after.green:
            again = not before.green and _phase(before) == _phase(after)
            verdict = Verdict(origin=origin, result="failed", message=trouble(after), differences=inputs)
            yield replace(verdict, result="fails again") if again else verdict
        elif before.failure:
            message = f"before: {trouble(before)}"
            yield Verdict(origin=origin, result="no longer fails", message=message, differences=inputs)


def _phase(port: PortRecord) -> str | None:
    return port.failure.phase if port.failure else None
