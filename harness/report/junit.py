"""A run as JUnit XML. A failed build or a broken suite is a failed case too, so that no red run looks green."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.store.files import write_atomic
from harness.store.records import PortRecord, RunRecord, TestRecord

_TAGS = {
    "Skip": "skipped",
    "ExpectedFail": "skipped",
    "Fail": "failure",
    "NoDispatch": "failure",
    "UnexpectedImprovement": "failure",
    "Crash": "error",
    "Timeout": "error",
    "Missing": "error",
}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(record: RunRecord, path: Path) -> None:
    top = Element("testsuites", name="harness")
    for port in record.ports:
        groups: dict[str, list[Element]] = defaultdict(list)
        for case in _cases(port):
            groups[case.attrib["classname"]].append(case)
        for name, cases in groups.items():
            suite = SubElement(top, "testsuite", name=name)
            suite.extend(cases)
            _count(suite)
    _count(top)
    indent(top)
    text = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], tostring(top, encoding="unicode"))
    write_atomic(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())


def _cases(port: PortRecord) -> Iterator[Element]:
    for test in port.tests:
        yield _test(port, test)
    for suite in port.suites:
        if suite.error or suite.skipped:
            group, tag = _group(port, suite.name, suite.driver), "error" if suite.error else "skipped"
            yield _case(group, suite.name, suite.seconds, tag, "suite", suite.error or suite.skipped or "")
    explained = any(not test.green for test in port.tests) or any(suite.error for suite in port.suites)
    if port.failure and not (port.failure.phase == "test" and explained):
        text = "\n".join((port.failure.message, *port.failure.lines))
        yield _case(port.origin, port.failure.phase, 0, "error", "phase", text)
    elif port.status in ("skipped", "interrupted"):
        yield _case(
            port.origin, "build", 0, "skipped" if port.status == "skipped" else "error", port.status, port.reason
        )


def _group(port: PortRecord, suite: str, driver: str | None) -> str:
    return ".".join(filter(None, (port.origin, suite, driver)))


def _test(port: PortRecord, test: TestRecord) -> Element:
    group = _group(port, test.suite, test.driver)
    case = _case(group, test.name, test.seconds, _TAGS.get(test.status), test.status, test.message)
    properties = SubElement(case, "properties")
    facts = {"status": test.status, "dispatches": test.dispatches if test.driver else None, "device": test.device}
    for name, value in facts.items():
        if value is not None:
            SubElement(properties, "property", name=name, value=str(value))
    return case


def _case(group: str, name: str, seconds: float, tag: str | None, kind: str, text: str) -> Element:
    case = Element("testcase", classname=group, name=name, time=f"{seconds:.3f}")
    if tag:
        SubElement(case, tag, type=kind, message=text.partition("\n")[0] or kind).text = text
    elif text:
        SubElement(case, "system-out").text = text
    return case


def _count(parent: Element) -> None:
    cases = list(parent.iter("testcase"))
    parent.set("tests", str(len(cases)))
    for attribute, tag in _COUNTS.items():
        parent.set(attribute, str(sum(case.find(tag) is not None for case in cases)))
    parent.set("time", f"{sum(float(case.attrib['time']) for case in cases):.3f}")
