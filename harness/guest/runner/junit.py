"""Reads the JUnit XML that a test program wrote."""

import math
from pathlib import Path
from xml.etree import ElementTree

from .messages import Result, Status
from .tracker import Excerpt

_STATUSES: dict[str, Status] = {"failure": "Fail", "error": "Fail", "skipped": "Skip"}


def read_junit(path: Path, listed: set[str]) -> list[Result]:
    try:
        cases = ElementTree.fromstring(path.read_bytes().lstrip()).iter("testcase")
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        return [Result(name=path.name, status="Fail", reason=f"not JUnit XML: {error}", marked=False)]
    return [_result(case, listed) for case in cases]


def _result(case: ElementTree.Element, listed: set[str]) -> Result:
    name, group = case.get("name", "unnamed"), case.get("classname", "")
    if name not in listed and group not in ("", name):
        name = f"{group}.{name}"
    name = " ".join(name.splitlines()).strip()
    status: Status = "Skip" if case.get("status") in ("notrun", "disabled") else "Pass"
    reason, output = "", Excerpt()
    for tag, meaning in _STATUSES.items():
        if (child := case.find(tag)) is not None:
            status, reason = meaning, child.get("message", "")[:1000]
            for line in (child.text or "").splitlines():
                output.add(line)
            break
    return Result(name=name, status=status, seconds=_seconds(case), reason=reason, output=str(output), marked=False)


def _seconds(case: ElementTree.Element) -> float:
    try:
        seconds = float(case.get("time", ""))
    except ValueError:
        return 0.0
    return seconds if math.isfinite(seconds) else 0.0
