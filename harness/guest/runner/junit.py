"""Reads the JUnit XML that a test program wrote."""

import math
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.tests import Result, Status
from .excerpt import excerpt

_STATUSES: dict[str, Status] = {"failure": "Fail", "error": "Fail", "skipped": "Skip"}
_ATTRIBUTES: dict[str, Status] = {
    **dict.fromkeys(("notrun", "disabled", "skip", "skipped", "suppressed"), "Skip"),
    **dict.fromkeys(("fail", "failed", "failure", "error"), "Fail"),
}
# The attributes by which writers are known whose totals count assertions or subtests: Catch2, doctest and pytest.
_COUNTS_PARTS = (("hostname", "tbd"), ("doctest_version", ""), ("name", "pytest"))


def read_junit(path: Path, listed: set[str]) -> list[Result]:
    try:
        root = ElementTree.fromstring(path.read_bytes().lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        return [Result(name=path.name, status="Fail", reason=f"not JUnit XML: {error}")]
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
    if mismatch := next(filter(None, map(_mismatch, (*root.iter("testsuite"), *root.iter("testsuites")))), None):
        results.append(Result(name=path.name, status="Fail", reason=mismatch))
    return results


def _mismatch(suite: ElementTree.Element) -> str | None:
    """A report that holds less than its own totals say has lost results."""
    cases = list(suite.iter("testcase"))
    noted = sum(element.tag in ("failure", "error") for element in suite.iter())
    failing = max(noted, sum(_result(case, "").status == "Fail" for case in cases))
    tests, failures = _total(suite, "tests"), _total(suite, "failures") + _total(suite, "errors")
    if any(
        key in part.attrib and value in ("", part.get(key))
        for part in suite.iter("testsuite")
        for key, value in _COUNTS_PARTS
    ):
        whole = bool(failing or not failures)
    else:
        whole = tests <= len(cases) and failures <= failing
    if whole:
        return None
    return f"the report declares {tests} tests and {failures} failures, but holds {len(cases)} and {failing}"


def _total(suite: ElementTree.Element, key: str) -> int:
    text = suite.get(key, "").strip()
    return int(text) if text.isdecimal() and len(text) < 20 else 0


def _name(case: ElementTree.Element, listed: set[str]) -> str:
    name, group = case.get("name", "unnamed"), case.get("classname", "")
    return f"{group}.{name}" if name not in listed and group not in ("", name) else name


def _result(case: ElementTree.Element, name: str) -> Result:
    name = " ".join(name.splitlines()).strip()
    said = {_ATTRIBUTES.get(case.get(key, "").lower()) for key in ("status", "result")}  # GoogleTest uses both
    status: Status = "Fail" if "Fail" in said else "Skip" if "Skip" in said else "Pass"
    reason = output = ""
    for tag, meaning in _STATUSES.items():
        if (child := case.find(tag)) is not None:
            status = status if status == "Fail" else meaning
            reason, output = child.get("message", "")[:1000], excerpt(child.text or "")
            break
    return Result(name=name, status=status, seconds=seconds_of(case), reason=reason, output=output)


def seconds_of(case: ElementTree.Element) -> float:
    try:
        seconds = float(case.get("time", ""))
    except ValueError:
        return 0.0
    return seconds if math.isfinite(seconds) else 0.0
