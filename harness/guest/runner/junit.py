"""Reads the JUnit XML that a test program wrote."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.tests import Result, Status
from .excerpt import excerpt, joined

_FAILURES = ("failure", "error")
_ATTRIBUTES: dict[str, Status] = {
    **dict.fromkeys(("notrun", "disabled", "skip", "skipped", "suppressed"), "Skip"),
    **dict.fromkeys(("fail", "failed", "failure", "error"), "Fail"),
}
# ctest writes these as skips, though it counts them as failures.
_NOT_STARTED = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed")
_PYTEST_ATTRIBUTES = ("name", "errors", "failures", "skipped", "tests", "time", "timestamp", "hostname")  # in its order


def read_junit(path: Path, listed: set[str]) -> list[Result]:
    try:
        root = ElementTree.fromstring(path.read_bytes().lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        return [Result(name=path.name, status="Fail", reason=f"not JUnit XML: {error}", of_process=True)]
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
            results.append(replace(_result(suite, suite.get("name") or path.name), of_process=True))
    if mismatch := next(filter(None, map(_mismatch, (*root.iter("testsuite"), *root.iter("testsuites")))), None):
        results.append(Result(name=path.name, status="Fail", reason=mismatch, of_process=True))
    return results


def _mismatch(suite: ElementTree.Element) -> str | None:
    """A report that holds less than its own totals say has lost results."""
    cases = list(suite.iter("testcase"))
    noted = sum(element.tag in _FAILURES for element in suite.iter())
    failing = max(noted, sum(_result(case, "").status == "Fail" for case in cases))
    tests, failures = _total(suite, "tests"), _total(suite, "failures") + _total(suite, "errors")
    if tests <= len(cases) + sum(map(_counted_parts, suite.iter("testsuite"))) and failures <= failing:
        return None
    return f"the report declares {tests} tests and {failures} failures, but holds {len(cases)} and {failing}"


def _counted_parts(suite: ElementTree.Element) -> int:
    """How far the total exceeds the cases because Catch2 and doctest count assertions in it, and pytest subtests."""
    catch2, doctest = suite.get("hostname") == "tbd", "doctest_version" in suite.attrib
    if catch2 or doctest or tuple(suite.attrib) == _PYTEST_ATTRIBUTES:
        return max(0, _total(suite, "tests") - len(suite.findall("testcase")))
    return 0


def _total(suite: ElementTree.Element, key: str) -> int:
    text = suite.get(key, "").strip()
    return int(text) if text.isdecimal() and len(text) < 20 else 0


def _name(case: ElementTree.Element, listed: set[str]) -> str:
    name, group = case.get("name", "unnamed"), case.get("classname", "")
    return f"{group}.{name}" if name not in listed and group not in ("", name) else name


def _result(case: ElementTree.Element, name: str) -> Result:
    name = " ".join(name.splitlines()).strip()
    said = {_ATTRIBUTES.get(case.get(key, "").lower()) for key in ("status", "result")}  # GoogleTest uses both
    failures = [child for child in case if child.tag in _FAILURES]
    notes = failures or case.findall("skipped")
    reason = notes[0].get("message", "")[:1000] if notes else ""
    failed = failures or "Fail" in said or (case.get("status") == "notrun" and reason in _NOT_STARTED)
    status: Status = "Fail" if failed else "Skip" if notes or "Skip" in said else "Pass"
    # All of them, or a baseline's line for the first would excuse the others.
    later = ((note.text or "").strip() or note.get("message", "") for note in notes[1:])
    output = excerpt(joined(notes[0].text or "", *later)) if notes else ""
    return Result(name=name, status=status, seconds=seconds_of(case), reason=reason, output=output)


def seconds_of(case: ElementTree.Element) -> float:
    try:
        seconds = float(case.get("time", ""))
    except ValueError:
        return 0.0
    return seconds if math.isfinite(seconds) else 0.0
