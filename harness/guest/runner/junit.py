"""Reads the JUnit XML that a test program wrote."""

import math
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from .messages import Result, Status
from .tracker import Excerpt

_STATUSES: dict[str, Status] = {"failure": "Fail", "error": "Fail", "skipped": "Skip"}
_ATTRIBUTES: dict[str, Status] = {
    **dict.fromkeys(("notrun", "disabled", "skip", "skipped"), "Skip"),
    **dict.fromkeys(("fail", "failed", "failure", "error"), "Fail"),
}


def read_junit(path: Path, listed: set[str]) -> list[Result]:
    try:
        root = ElementTree.fromstring(path.read_bytes().lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        return [Result(name=path.name, status="Fail", reason=f"not JUnit XML: {error}", marked=False)]
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # without its namespace
    groups = {case: parent.get("name") for parent in root.iter() for case in parent.findall("testcase")}
    counts = Counter(_name(case, listed) for case in root.iter("testcase"))
    results = []
    for case in root.iter("testcase"):
        name, group = _name(case, listed), groups.get(case)
        # Cases of one name in two test suites are two tests.
        results.append(_result(case, f"{group}.{name}" if group and counts[name] > 1 and name not in listed else name))
    for suite in (*root.iter("testsuites"), *root.iter("testsuite")):
        if suite.find("failure") is not None or suite.find("error") is not None:  # of its set-up or teardown
            results.append(_result(suite, suite.get("name") or path.name))
    return results


def _name(case: ElementTree.Element, listed: set[str]) -> str:
    name, group = case.get("name", "unnamed"), case.get("classname", "")
    return f"{group}.{name}" if name not in listed and group not in ("", name) else name


def _result(case: ElementTree.Element, name: str) -> Result:
    name = " ".join(name.splitlines()).strip()
    status = _ATTRIBUTES.get(case.get("status", "").lower(), "Pass")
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
