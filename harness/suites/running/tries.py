"""One try of a test, and what stands where a name has several results."""

from typing import NamedTuple

from msgspec import structs

from harness.guest.protocol.tests import FAILED, Batch, Result
from harness.guest.runner.excerpt import joined
from harness.store.records import TestRecord

# Of two results under one name, the later in this order stands.
SEVERITY = ("Skip", "Pass", "Warn", "ExpectedFail", "NoDispatch", "Missing", "Fail", "Timeout", "Crash")


class Try(NamedTuple):
    test: TestRecord
    batch: Batch
    result: Result


def with_findings_of(own: Try, other: Try) -> Try:
    findings, unchecked = own.test.findings + other.test.findings, own.test.unchecked + other.test.unchecked
    return own._replace(test=structs.replace(own.test, findings=findings, unchecked=unchecked))


def has_fault(result: Result) -> bool:
    seen = result.seen | result.seen_outside
    return result.status in FAILED or bool(seen.not_checked) or any(not each.tentative for each in seen.found)


def worse_of(old: Try, new: Try) -> Try:
    """Of two results under one name. Where one process has two failures, a baseline's line must describe both."""
    worse = max(old, new, key=lambda each: SEVERITY.index(each.test.status))
    if old is not new:
        worse = with_findings_of(worse, new if worse is old else old)
    both_failed = old.test.status in FAILED and new.test.status in FAILED
    if not both_failed or old.result.artifacts != new.result.artifacts or new.test.message in old.test.message:
        return worse
    return worse._replace(test=structs.replace(worse.test, message=joined(old.test.message, new.test.message)))
