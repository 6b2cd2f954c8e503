"""A run as JUnit XML. A failed build or a broken suite is a failed case too, so that no red run looks green.

The text is put together directly: ElementTree would take half the time of a run that has nothing to do.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.store.files import write_atomic
from harness.store.records import PortRecord, RunRecord, SuiteRecord
from harness.suites.lines import account, checks_on, work

_TAGS = {
    "Skip": "skipped",
    "ExpectedFail": "skipped",
    "Fail": "failure",
    "Flake": "failure",
    "NoDispatch": "failure",
    "UnexpectedImprovement": "failure",
    "Crash": "error",
    "Timeout": "error",
    "Missing": "error",
}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_SPECIAL = re.compile('[&<>"\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]')


class _Case(NamedTuple):
    group: str
    tag: str | None
    seconds: float
    xml: str


def write_junit(record: RunRecord, path: Path) -> None:
    groups: dict[str, list[_Case]] = defaultdict(list)
    for case in (case for port in record.ports for case in _cases(port)):
        groups[case.group].append(case)
    if record.failure:
        groups["run"].append(_case("run", record.failure.phase, 0, "error", "run", record.failure.message))
    everything = [case for cases in groups.values() for case in cases]
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<testsuites name="harness" {_counts(everything)}>']
    for name, cases in groups.items():
        lines += [f'<testsuite name="{name}" {_counts(cases)}>', *(case.xml for case in cases), "</testsuite>"]
    write_atomic(path, "\n".join([*lines, "</testsuites>\n"]).encode())


def _escape(text: str) -> str:
    """What XML cannot hold at all is spelled as in Python."""
    return _SPECIAL.sub(_spelled, text) if _SPECIAL.search(text) else text


def _spelled(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or ascii(match[0])[1:-1]


def _cases(port: PortRecord) -> Iterator[_Case]:
    groups = {key: _group(port, *key) for key in {(test.suite, test.driver) for test in port.tests}}
    of_suites = {(suite.name, suite.driver): _of_suite(suite) for suite in port.suites}
    known: dict[tuple[object, ...], str] = {}  # most tests of a suite have the same properties
    for test in port.tests:
        group, tag = groups[test.suite, test.driver], _TAGS.get(test.status)
        if test.status == "Flake" and port.accepts(test):
            tag = None
        facts = (test.suite, test.driver, test.status, test.dispatches, test.draws, test.traces, test.device)
        if test.pictures or not (properties := known.get(facts)):
            properties = _properties(
                ("status", test.status),
                *work(test).items(),
                ("device", test.device),
                *of_suites.get((test.suite, test.driver), ()),
                *((f"picture {picture.name}", picture.verdict) for picture in test.pictures),
            )
            known.update({} if test.pictures else {facts: properties})
        yield _case(group, test.name, test.seconds, tag, test.status, account(test), properties)
    for suite in port.suites:
        if suite.error or suite.skipped:
            group, tag = _group(port, suite.name, suite.driver), "error" if suite.error else "skipped"
            yield _case(group, suite.name, suite.seconds, tag, "suite", suite.error or suite.skipped or "")
    explained = port.unexpected or any(suite.error for suite in port.suites)
    if port.failure and not (port.failure.phase == "test" and explained):
        text = "\n".join((port.failure.message, *port.failure.lines))
        yield _case(_group(port), port.failure.phase, 0, "error", "phase", text)
    elif port.status in ("skipped", "interrupted"):
        tag = "skipped" if port.status == "skipped" else "error"
        yield _case(_group(port), "build", 0, tag, port.status, port.reason)


def _group(port: PortRecord, *parts: str | None) -> str:
    return _escape(".".join(filter(None, (port.name, *parts))))


def _of_suite(suite: SuiteRecord) -> list[tuple[str, str | None]]:
    return [
        ("checks", checks_on(suite)),
        ("reach", None if suite.reach == "shader" else suite.reach),
        ("device_type", suite.device_type),
        ("display", suite.display),
    ]


def _properties(*facts: tuple[str, str | int | None]) -> str:
    known = ((name, str(value)) for name, value in facts if value not in (None, ""))
    listed = "".join(f'<property name="{_escape(name)}" value="{_escape(value)}"/>' for name, value in known)
    return f"<properties>{listed}</properties>"


def _case(group: str, name: str, seconds: float, tag: str | None, kind: str, text: str, properties: str = "") -> _Case:
    """`group` is escaped already."""
    body = text and _escape(text)
    if tag:
        message = body.partition("\n")[0] or kind
        body = f'<{tag} type="{kind}" message="{message}">{body}</{tag}>'
    elif body:
        body = f"<system-out>{body}</system-out>"
    xml = f'<testcase classname="{group}" name="{_escape(name)}" time="{seconds:.3f}">{properties}{body}</testcase>'
    return _Case(group, tag, seconds, xml)


def _counts(cases: Sequence[_Case]) -> str:
    tags = [case.tag for case in cases]
    counts = " ".join(f'{attribute}="{tags.count(tag)}"' for attribute, tag in _COUNTS.items())
    return f'tests="{len(cases)}" {counts} time="{sum(case.seconds for case in cases):.3f}"'
