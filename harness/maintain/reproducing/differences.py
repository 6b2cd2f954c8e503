"""How two packages differ, and the likely reason."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.inputs.changes import changes
from harness.runs.restore.deb import Member, members, read_provenance
from harness.store.inputs import read_inputs
from harness.store.records import Record

_DATE = re.compile(
    rb"\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d|\b1[6-9]\d{8}|\b20[2-9]\d"
)
_TEXT = re.compile(rb"[ -~]{1,300}")
_ARCHIVES = {b"\x1f\x8b": "gzip; use `gzip -n`", b"PK": "a zip file", b"!<": "an ar archive; use `ar D`"}


class Difference(Record, frozen=True, kw_only=True):
    file: str
    reason: str


def other_inputs(old: dict[str, str], new: dict[str, str]) -> Iterator[Difference]:
    if changed := changes(read_inputs(old), read_inputs(new)):
        yield Difference(file="(inputs)", reason="they were not the same: " + ", ".join(map(str, changed[:10])))


def differences(first: Path, second: Path) -> Iterator[Difference]:
    changed = list(other_inputs(read_provenance(first).inputs, read_provenance(second).inputs))
    yield from changed
    facts = [{name: member._replace(content=None) for name, member in members(p, "data")} for p in (first, second)]
    names = {name for name in facts[0].keys() | facts[1].keys() if facts[0].get(name) != facts[1].get(name)}
    before, after = ({name: member for name, member in members(p, "data") if name in names} for p in (first, second))
    for name in sorted(names):
        yield Difference(file=f"/{name}", reason=_reason(before.get(name), after.get(name)))
    if not names and not changed:
        yield Difference(file="(control)", reason="the files are the same; the description or the packer differs")


def _reason(old: Member | None, new: Member | None) -> str:
    if old is None or new is None:
        return (
            f"only the {'second' if old is None else 'first'} build has it; its name may hold a date or a random part"
        )
    if old.link != new.link:
        return f"it links to {old.link}, then to {new.link}"
    if old.sha256 == new.sha256:
        return f"its mode is {old.mode:o}, then {new.mode:o}"
    if old.content is None or new.content is None:
        return "its content differs"
    if kind := _ARCHIVES.get(old.content[:2]):
        return f"it probably holds a time stamp, being {kind}"
    if old.content[257:262] == b"ustar":
        return "it probably holds times or owners, being a tar file; use `--mtime=@$SOURCE_DATE_EPOCH --owner=0`"
    if sorted(old.content.split()) == sorted(new.content.split()):
        return "the same words in another order: parallel jobs, or an unsorted list of files"
    one, other = (list(dict.fromkeys(_TEXT.findall(member.content or b""))) for member in (old, new))
    gone, came = sorted(set(one) - set(other), key=len), sorted(set(other) - set(one), key=len)
    was, now = (next((text.decode() for text in side if _DATE.search(text)), None) for side in (gone, came))
    if was and now:
        return f'it holds the date or time of the build ("{was}", then "{now}"); use SOURCE_DATE_EPOCH'
    if gone and came and (b"\0" not in old.content or len(gone[-1]) > 8):
        return (
            f'"{gone[-1].decode()}", then "{came[-1].decode()}": the number of jobs, the user\'s id or a random value'
        )
    return "binary content differs: a random value, uninitialised memory or the order of parallel jobs"


def diffoscope(first: Path, second: Path, report: Path) -> Path | None:
    if not shutil.which("diffoscope"):
        return None
    subprocess.run(["diffoscope", "--text", str(report), str(first), str(second)], capture_output=True, check=False)
    return report if report.exists() else None
