"""A run in which `--affected` left tests out says nothing of those, so they are taken out of the other run too."""

from collections.abc import Iterator

from msgspec.structs import replace

from harness.logs.findings import Finding
from harness.runs.wording import count
from harness.store.records import PortRecord, TestRecord


def _identity(test: TestRecord) -> tuple[str, str | None, str]:
    return test.suite, test.driver, test.name


def untried(port: PortRecord, other: PortRecord) -> list[TestRecord]:
    """The tests of `other` that `port` may have left out."""
    partial = {(suite.name, suite.driver) for suite in port.suites if suite.unaffected}
    ran = set(map(_identity, port.tests)) if partial else set()
    return [test for test in other.tests if (test.suite, test.driver) in partial and _identity(test) not in ran]


def in_common(before: PortRecord, after: PortRecord) -> tuple[PortRecord, PortRecord]:
    """A failure of the new run stays, whether or not the old one tried that test."""

    def without(port: PortRecord, tests: list[TestRecord]) -> PortRecord:
        gone = set(map(_identity, tests))
        return replace(port, tests=tuple(test for test in port.tests if _identity(test) not in gone)) if gone else port

    only_new = [test for test in untried(before, after) if after.accepts(test)]
    return without(before, untried(after, before)), without(after, only_new)


def shows_mending(before: PortRecord, after: PortRecord) -> bool:
    """Whether a green port has tried again what was red."""
    if not after.unaffected or (before.failure and before.failure.phase != "test"):
        return True
    return bool(before.unexpected) and all(map(before.accepts, untried(after, before)))


def left_out(before: PortRecord, after: PortRecord) -> Iterator[Finding]:
    for side, port in (("old", before), ("new", after)):
        if port.unaffected:
            tests = count(port.unaffected, "test")
            yield Finding("test", "change", f"--affected left {tests} out of the {side} run, so it has no coverage")
