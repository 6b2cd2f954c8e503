"""What the suites write into the port's log. Reports spell a finding as the log does."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from harness.store.picture_record import Picture
from harness.store.records import DriverRecord, Finding, SuiteRecord, TestRecord, Unchecked
from harness.text import some

REACHES = {"shader": "a shader ran", "queue": "a queue was used", "device": "a device was made"}  # the strongest first
_DISPLAYS = {"x11": "X11", "wayland": "Wayland"}
_BRIEF_BACKTRACE = 12  # lines


def label(suite: str, driver: str | None) -> str:
    return f"{suite} [{driver}]" if driver else suite


def outcome_lines(suite: SuiteRecord, driver: DriverRecord | None, tests: Sequence[TestRecord]) -> Iterator[str]:
    if driver:
        yield f"=> Driver {driver.name}: {driver.version}"
    if suite.checks:
        yield f"=> Checks: {checks_on(suite)}"
    yield from (f"=> {name.capitalize()}: {value}" for name, value in conditions(suite).items())
    if basis := basis_of_choice(suite):
        yield f"=> With --affected, {basis}"
    yield from (f"=> Left out: {words}" for words in left_out(suite))
    yield from _result_lines(tests)
    result = "no test is affected" if suite.unaffected and not tests else tally(tests)
    verdict, *details = (suite.error or result).split("\n")
    yield from (f"    {line}" for line in details)
    yield f"===>  Suite {label(suite.name, suite.driver)}: {verdict}"


def left_out(suite: SuiteRecord) -> list[str]:
    """The tests that did not run, but for those under `full:`."""
    numbers = {"not affected": suite.unaffected, "redundant, for --full": suite.redundant}
    return [f"{number:,} {words}" for words, number in numbers.items() if number]


def basis_of_choice(suite: SuiteRecord) -> str:
    """What --affected went by. Empty without that flag."""
    if suite.all_because:
        return f"no test is left out, since {suite.all_because}"
    return f"{some(suite.changed) or 'nothing'} changed since run {suite.affected_since}" * bool(suite.affected_since)


def _result_lines(tests: Sequence[TestRecord]) -> Iterator[str]:
    """A test's own text is indented, so that it cannot pass for a line of the harness."""
    quoted: set[tuple[str | None, int | None]] = set()
    for test in tests:
        facts = f"{test.seconds:.2f} s"
        for kind, number in work(test).items():
            facts += f", {number} {kind}"
        yield f"{test.status}: {label(f'{test.suite}/{test.name}', test.driver)} ({facts})"
        for line in account(test, quoted).splitlines():
            yield f"    {line}"


def work(test: TestRecord) -> dict[str, int]:
    """What it submitted, where that is known for the test alone. Programs read `dispatches`, so it stays even at 0."""
    if not test.driver or test.dispatches is None:
        return {}
    others = {"draws": test.draws, "traces": test.traces}
    return {"dispatches": test.dispatches} | {kind: number for kind, number in others.items() if number}


def conditions(suite: SuiteRecord) -> dict[str, str]:
    """What sets it apart from a suite that must run a shader, on the device as it is and with no display."""
    if suite.skipped is not None:
        return {}
    found = {
        "proof": suite.reach != "shader" and f"only that {REACHES[suite.reach]}",
        "device type": suite.device_type and f"presented as {suite.device_type}",
        "display": suite.display and _DISPLAYS.get(suite.display, suite.display),
    }
    return {name: value for name, value in found.items() if value}


def tally(tests: Sequence[TestRecord]) -> str:
    counts = Counter(test.status for test in tests)
    return ", ".join(f"{count} {status}" for status, count in sorted(counts.items())) or "no test selected"


def checks_on(suite: SuiteRecord) -> str:
    return ", ".join(
        f"{name} ({suite.profile})" if name == "limits" and suite.profile else name for name in suite.checks
    )


def account(test: TestRecord, quoted: set[tuple[str | None, int | None]] | None = None) -> str:
    """All that is known of the result. The source around a place in `quoted` is not shown again."""
    if not (test.findings or test.unchecked or test.pictures or test.backtrace or test.last_shaders):
        return test.message
    return "\n".join(filter(None, (_with_findings(test, quoted), *picture_lines(test), *crash_lines(test))))


def wrong_pictures(test: TestRecord) -> list[Picture]:
    return [picture for picture in test.pictures if not picture.matches]


def picture_files(picture: Picture) -> dict[str, str]:
    files = {"expected": picture.expected, "got": picture.got, "difference": picture.difference}
    return {role: path for role, path in files.items() if path}


def picture_lines(test: TestRecord, folder: str = "") -> list[str]:
    """Where the files of its wrong pictures lie. `folder` is that of the run, with its slash."""
    return [
        f"{picture.name}, {role}: {folder}{path}"
        for picture in wrong_pictures(test)
        for role, path in picture_files(picture).items()
    ]


def crash_lines(test: TestRecord, *, brief: bool = False) -> list[str]:
    """Where a crash or a hang found it. The bars tell `explain` that a frame's words are no error."""
    lines = [f"last submitted: {', '.join(test.last_shaders)}"] if test.last_shaders else []
    frames = test.backtrace.splitlines()
    if brief and len(frames) > _BRIEF_BACKTRACE + 1:
        frames[_BRIEF_BACKTRACE:] = [f"... {len(frames) - _BRIEF_BACKTRACE:,} more lines are in the log"]
    return lines + [f"{'|' if number else 'backtrace:'} {frame}".rstrip() for number, frame in enumerate(frames)]


def _with_findings(test: TestRecord, quoted: set[tuple[str | None, int | None]] | None) -> str:
    if not test.findings and not test.unchecked:
        return test.message
    quoted = set() if quoted is None else quoted
    entries: list[tuple[str | None, str, list[str]]] = []
    for finding in test.findings:
        shown = replace(finding, excerpt=()) if (finding.file, finding.line) in quoted else finding
        quoted.add((finding.file, finding.line))
        details = finding_details(shown, finding_facts(finding, finding.shader))
        entries.append((finding.excused_by, finding_headline(finding), details))
    for (module, reason, excuse), checks in by_cause(test.unchecked).items():
        entries.append((excuse, unchecked_headline(checks, module, reason), []))
    texts = [(excuse, "\n    ".join([headline, *details])) for excuse, headline, details in entries]
    standing = [text for excuse, text in texts if not excuse]
    excused = [f"excused by {excuse}: {text}" for excuse, text in texts if excuse]
    return "\n".join(filter(None, (*standing, test.own_message, *excused)))


def finding_place(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.file and finding.line else finding.file or finding.shader or ""


def finding_headline(finding: Finding) -> str:
    """As a compiler's message, which terminals and editors make a link of."""
    return ": ".join(filter(None, (finding_place(finding), finding.check, finding.message.partition("\n")[0])))


def finding_facts(finding: Finding, shaders: str | None) -> str:
    """What a baseline needs to excuse it, and what stands in for a line where the module has none."""
    facts = {"shader": shaders, "variable": finding.variable, "function": finding.function}
    facts["instruction"] = None if finding.line else finding.instruction
    return "; ".join(f"{name} {value}" for name, value in facts.items() if value)


def finding_details(finding: Finding, facts: str) -> list[str]:
    width = len(str(finding.excerpt_start + len(finding.excerpt) - 1))
    source = [
        f"{'>' if number == finding.line else ' '} {number:{width}} | {text.expandtabs(4)}".rstrip()
        for number, text in enumerate(finding.excerpt, finding.excerpt_start)
    ]
    return [*finding.message.splitlines()[1:], *source, *filter(None, [facts])]


def by_cause(unchecked: Sequence[Unchecked]) -> dict[tuple[str, str, str | None], tuple[str, ...]]:
    """The checks that could not run, for each module, reason and excuse."""
    found: dict[tuple[str, str, str | None], tuple[str, ...]] = {}
    for each in unchecked:
        cause = each.module, each.reason, each.excused_by
        found[cause] = tuple(sorted({*found.get(cause, ()), each.check}))
    return found


def unchecked_headline(checks: Sequence[str], modules: str, reason: str) -> str:
    return ": ".join(filter(None, (modules, f"{', '.join(checks)} could not run", reason)))
