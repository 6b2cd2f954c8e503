"""The lines of a findings file, `check,shader,variable,reason`, and the verdict on a test's findings."""

import csv
import io
import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import InputError
from harness.guest.protocol.checks import LINES
from harness.guest.protocol.tests import FAILED
from harness.recipe.schema import CheckName
from harness.store.records import Finding, TestRecord, Unchecked
from harness.suites.baselines.entries import entries
from harness.suites.baselines.files import FOLDER
from harness.suites.choose import matches
from harness.suites.judging.findings import grouped
from harness.suites.judging.proof import failed_by_itself
from harness.text import suggest

UNCHECKED = "(unchecked)"  # in the variable's place, so that no line excuses both a finding and the lack of a check
_CHECKS = (*(name for name in get_args(CheckName) if name != "all"), LINES)
_FORM = f"write check,shader,variable,reason; * fits any shader or variable, and {UNCHECKED} a check that cannot run"


class Excuse(Struct, frozen=True):
    check: str
    shader: str
    variable: str
    place: str

    def fits(self, entry: Finding | Unchecked) -> bool:
        if isinstance(entry, Unchecked):
            names, variable_fits = [entry.module], self.variable == UNCHECKED
        else:
            names = [entry.shader or "", *([entry.file] if entry.file else [])]
            variable_fits = matches(entry.variable or "", [self.variable])
        names += [posixpath.basename(name) for name in names]
        return entry.check == self.check and variable_fits and any(matches(name, [self.shader]) for name in names)


def read_excuses(path: Path, text: str) -> list[Excuse]:
    rows = ((number, _fields(line, f"{path}:{number}")) for number, line in entries(text))
    # A spreadsheet saves an empty row as commas, and puts quotes around a comment that holds one.
    return [_excuse(fields, path, number) for number, fields in rows if any(fields) and not fields[0].startswith("#")]


def _fields(line: str, where: str) -> list[str]:
    try:
        return [field.strip() for field in next(csv.reader([line], skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"{where}: {error}", _FORM) from None


def _excuse(fields: list[str], path: Path, number: int) -> Excuse:
    if len(fields) < 3 or not all(fields[:3]):
        raise InputError(f"{path}:{number}: not of the form check,shader,variable,reason", _FORM)
    check, shader, variable, *reason = fields
    if check not in _CHECKS:
        raise InputError(f'{path}:{number}: unknown check "{check}"', suggest(check, _CHECKS))
    if not any(reason):
        raise InputError(f"{path}:{number}: an excuse needs a reason", "add a comma, and why it is allowed")
    return Excuse(check, shader, variable, f"{FOLDER}/{path.name}:{number}")


def with_findings(judged: TestRecord, tries: Sequence[TestRecord], excuses: Sequence[Excuse]) -> TestRecord:
    """`judged` is the verdict on the test's own results. What any try found counts, since a race may not recur."""
    if not any(test.findings or test.unchecked for test in tries):
        return judged
    findings: list[Finding] = []
    unchecked: dict[Unchecked, Unchecked] = {}
    for test in sorted(tries, key=failed_by_itself):
        # A test that is known to fail claims nothing of its shaders, and a finding is often just why it fails.
        known = judged.excused_by if judged.green and failed_by_itself(test) else None
        findings += (replace(each, excused_by=_place(each, excuses) or known) for each in test.findings)
        for each in test.unchecked:
            unchecked.setdefault(each, replace(each, excused_by=_place(each, excuses) or known))
    judged = replace(judged, findings=grouped(findings), unchecked=tuple(unchecked.values()))
    found: list[Finding | Unchecked] = [*judged.findings, *judged.unchecked]
    if not (stated := [each.sentence for each in found if not each.excused_by]):
        return judged
    message = "\n".join([*stated, "" if judged.status == "Pass" else judged.message]).strip()
    return replace(
        judged, status=judged.status if judged.status in FAILED else "Fail", message=message, excused_by=None
    )


def unexcused(tries: Sequence[TestRecord], excuses: Sequence[Excuse]) -> list[Finding | Unchecked]:
    found: list[Finding | Unchecked] = [each for test in tries for each in test.findings]
    found += [each for test in tries for each in test.unchecked]
    return [each for each in found if not _place(each, excuses)]


def line_for(entry: Finding | Unchecked) -> str:
    """The line that would excuse it, but for the reason."""
    names = (entry.module, UNCHECKED) if isinstance(entry, Unchecked) else (entry.shader, entry.variable)
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow([entry.check, *(name or "*" for name in names), ""])
    return text.getvalue()


def _place(entry: Finding | Unchecked, excuses: Iterable[Excuse]) -> str | None:
    return next((excuse.place for excuse in excuses if excuse.fits(entry)), None)
