"""What a port's passing tests no longer show: kinds of work, pictures, and the proof that their suites ask for."""

from collections import defaultdict
from collections.abc import Iterator

from harness.logs.findings import Finding, Severity
from harness.runs.wording import count
from harness.store.picture_record import Picture
from harness.store.records import PortRecord, SuiteRecord, TestRecord
from harness.suites.lines import REACHES, conditions, work


def _pairs(old: PortRecord, new: PortRecord) -> Iterator[tuple[TestRecord, TestRecord]]:
    before = {(test.suite, test.name, test.driver): test for test in old.tests}
    for test in new.tests:
        if earlier := before.get((test.suite, test.name, test.driver)):
            yield earlier, test


def _both_passed(was: TestRecord, now: TestRecord) -> bool:
    return was.status in ("Pass", "Warn") and now.status in ("Pass", "Warn")


def compare_work(old: PortRecord, new: PortRecord) -> Iterator[Finding]:
    """How much a test submits varies, so only the loss of a whole kind counts."""
    lost = defaultdict(list)
    for was, now in _pairs(old, new):
        if _both_passed(was, now) and (after := work(now)):
            for kind, number in work(was).items():
                if number and not after.get(kind):
                    lost[now.driver, kind].append(f"{now.suite}/{now.name}: {number:,} before")
    for (driver, kind), lines in lost.items():
        summary = f"{count(len(lines), 'test')} on {driver} submitted {kind} before, and now none"
        yield Finding("test", "regression", summary, details=tuple(sorted(lines)))


def _suite_changes(was: SuiteRecord, now: SuiteRecord) -> Iterator[tuple[Severity, str, str]]:
    weaker: tuple[Severity, str] = ("regression", "with a weaker proof")
    stronger: tuple[Severity, str] = ("improvement", "with a stronger proof")
    if was.reach != now.reach:
        order = list(REACHES)
        severity, words = weaker if order.index(now.reach) > order.index(was.reach) else stronger
        yield severity, words, f"{REACHES[was.reach]} -> {REACHES[now.reach]}"
    if {was.proof, now.proof} == {"test", "process"}:
        severity, words = weaker if now.proof == "process" else stronger
        yield severity, words, f"for each {was.proof} -> for each {now.proof}"
    for name, plain in (("device type", "the driver's own"), ("display", "none")):
        before, after = (conditions(suite).get(name, plain) for suite in (was, now))
        if before != after:
            yield "change", f"with another {name}", f"{before} -> {after}"


def compare_suites(old: PortRecord, new: PortRecord) -> Iterator[Finding]:
    before = {(suite.name, suite.driver): suite for suite in old.suites if suite.skipped is None}
    groups: dict[tuple[Severity, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for suite in new.suites:
        if suite.skipped is None and (earlier := before.get((suite.name, suite.driver))):
            for severity, words, detail in _suite_changes(earlier, suite):
                groups[severity, words][suite.name].add(detail)
    for (severity, words), suites in groups.items():
        details = tuple(f"{name}: {'; '.join(sorted(changes))}" for name, changes in sorted(suites.items()))
        yield Finding("test", severity, f"{count(len(suites), 'suite')} {words}", details=details)


def _allowed(picture: Picture) -> str:
    return "exact" if picture.limit is None else f"flip {picture.limit:g}"


def _picture_changes(was: TestRecord, now: TestRecord) -> Iterator[tuple[Severity, str, str]]:
    """A test whose status changed has a finding of its own, which says what became of its pictures."""
    after, passed = {picture.name: picture for picture in now.pictures}, _both_passed(was, now)
    for before in was.pictures:
        picture = after.get(before.name)
        if picture is None:
            if passed:
                yield "regression", "no longer compared", before.name
        elif passed and (picture.limit or 0) > (before.limit or 0):
            yield "regression", "compared less strictly", f"{before.name}: {_allowed(before)} -> {_allowed(picture)}"
        elif was.status == now.status and before.verdict != picture.verdict:
            yield "change", "with another verdict", f"{before.name}: {before.verdict} -> {picture.verdict}"


def compare_pictures(old: PortRecord, new: PortRecord) -> Iterator[Finding]:
    groups = defaultdict(list)
    for was, now in _pairs(old, new):
        for severity, words, detail in _picture_changes(was, now) if was.pictures else ():
            where = f" on {now.driver}" if now.driver else ""
            groups[severity, f"{where} {words}"].append(f"{now.suite}/{now.name} {detail}")
    for (severity, words), lines in groups.items():
        yield Finding("test", severity, count(len(lines), "picture") + words, details=tuple(sorted(lines)))
