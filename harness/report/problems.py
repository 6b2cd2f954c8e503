"""Each thing that makes a run red, and how it stands against another run: new, there already, or fixed."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from harness.report.findings import Group, apart, gist
from harness.runs.run import Run, label, verdicts
from harness.runs.wording import count, first_line
from harness.store.records import Failure, PortRecord, TestRecord
from harness.suites.lines import crash_lines, picture_lines

# "untried": the other run failed before it came to this, or had no verdict.
Standing = Literal["new", "untried", "old", "fixed"]

_COMPILER_ERROR = re.compile(r"ERROR: [^\s:]+:\d+:|[^\s:][^:]*:\d+(?::\d+)?: (?:fatal )?error\b")
_COMPILING = ("configure", "build", "spirv")
_COUNT_OF_TESTS = re.compile(r"(\d+ of \d+ )?tests had an unexpected result")
_PLACES_AND_COUNTS = re.compile(r"(?<![\w.-])\d+(?:\.\d+)?| \[variant [^]]*\]$")
_MOST_ERRORS = 100


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A finding with its tests, a failed test, or one error of a phase."""

    port: PortRecord
    title: str
    lines: tuple[str, ...]
    keys: frozenset[Hashable]  # what tells it in another run, where lines may have moved
    tests: tuple[TestRecord, ...] = ()
    group: Group | None = None
    failure: Failure | None = None

    @property
    def phase(self) -> str:
        return self.failure.phase if self.failure else "test"


@dataclass(frozen=True)
class Standings:
    other: str  # the run that they were compared with, in words, as in "main"
    problems: dict[Standing, list[Problem]]

    def words(self, standing: Standing) -> str:
        return {
            "new": "new",
            "untried": f"not tried on {self.other}",
            "old": f"already on {self.other}",
            "fixed": "fixed",
        }[standing]

    @property
    def tally(self) -> str:
        new, untried, old, fixed = map(len, self.problems.values())
        parts = [count(new, "new failure") if new else "no new failure", f"{old:,} there already", f"{fixed:,} fixed"]
        return ", ".join(parts + [f"{untried:,} that it did not get to"] * bool(untried))


def problems_of(run: Run, port: PortRecord) -> list[Problem]:
    red = port.unexpected
    others = (test for test in red if test.own_message or test.backtrace or not (test.findings or test.unchecked))
    return [
        *(_of_group(port, group) for group in apart(port)[0]),
        *(_of_test(port, test) for test in others),
        *(_of_failure(run, port, port.failure) if port.failure else ()),
    ]


def _identity(test: TestRecord) -> tuple[str, str, str | None]:
    return test.suite, test.name, test.driver


def _of_group(port: PortRecord, group: Group) -> Problem:
    what: Hashable = group.message
    if found := group.finding:
        source = dict(enumerate(found.excerpt, found.excerpt_start)).get(found.line or 0, "")
        what = (found.file or found.shader, "".join(source.split()), found.variable, gist(found))
    return Problem(
        port=port,
        title=f"{', '.join(group.checks)}{'' if found else ' could not run'}: {port.name}",
        lines=(group.headline, *group.details),
        keys=frozenset((port.name, group.checks, what, _identity(test)) for test in group.tests),
        tests=tuple(group.tests),
        group=group,
    )


def _of_test(port: PortRecord, test: TestRecord) -> Problem:
    return Problem(
        port=port,
        title=f"{test.status}: {label(test)}{f' in {port.configuration}' if port.configuration else ''}",
        lines=(*(test.own_message or test.status).split("\n"), *picture_lines(test), *crash_lines(test, brief=True)),
        keys=frozenset({(port.name, _identity(test))}),
        tests=(test,),
    )


def _of_failure(run: Run, port: PortRecord, failure: Failure) -> Iterator[Problem]:
    if failure.phase == "test" and port.suites:
        messages = [line for line in failure.message.split("\n") if not _COUNT_OF_TESTS.fullmatch(line)]
    else:
        messages = _compiler_errors(run, port, failure) or [failure.message]
    seen: list[str] = []
    for message in messages:
        seen.append(text := _PLACES_AND_COUNTS.sub("", first_line(message)))
        alone = len(messages) == 1 and not _COMPILER_ERROR.match(failure.message)
        yield Problem(
            port=port,
            title=f"{port.name}{': the host' if failure.host_fault else ''} failed in {failure.phase}",
            lines=(*message.split("\n"), *(failure.lines if alone else ())),
            keys=frozenset({(port.name, failure.phase, text, seen.count(text))}),
            failure=replace(failure, message=message),
        )


def _compiler_errors(run: Run, port: PortRecord, failure: Failure) -> list[str]:
    """The record has only the first, and a second broken shader is a failure of its own."""
    from harness.report.log_parts import read_parts

    if failure.phase not in _COMPILING or not _COMPILER_ERROR.match(failure.message) or not (log := run.file(port.log)):
        return []
    lines, parts = read_parts(log)
    said = [line for part in parts if part.name == failure.phase for line in lines[part.first - 1 : part.last]]
    errors: dict[str, str] = {}
    for line in filter(_COMPILER_ERROR.match, (line[:1000].strip() for line in said)):
        errors.setdefault(line.partition(" [variant ")[0], _as_in_repository(port, failure.phase, line))
    return list(errors.values())[:_MOST_ERRORS]


def _as_in_repository(port: PortRecord, phase: str, line: str) -> str:
    """The log has the jail's paths. Shaders are compiled in the source folder, so their names start there."""
    line = line.removeprefix("ERROR: ")
    name = re.sub(rf"^(?:/construction/{re.escape(port.origin)}/|(?:\.\./)+)src/", "", line)
    if port.checkout and (name != line or (phase == "spirv" and line[0] != "/")):
        into = port.checkout.into.strip("/.")
        if not into or name.startswith(f"{into}/"):
            return port.checkout.folder + name.removeprefix(f"{into}/")
    return name


def standings_of(run: Run, previous: Run, other: str) -> Standings:
    """A failure counts as fixed only if this run shows that it is: a test that no longer runs is not."""
    now, before = _problems(run), _problems(previous)
    keys_now, keys_before = ({key for problem in each for key in problem.keys} for each in (now, before))
    judged = verdicts(previous.record)
    found: dict[Standing, list[Problem]] = {"new": [], "untried": [], "old": [], "fixed": []}
    for problem in now:
        if problem.keys <= keys_before:
            found["old"].append(problem)
        elif (port := previous.port(problem.port.name)) and judged[port.name] != "pass" and not _tried(port, problem):
            found["untried"].append(problem)
        else:
            found["new"].append(problem)
    evidence = {port.name: _Evidence(port) for port in run.record.ports}
    for problem in before:
        if not problem.keys & keys_now and (shown := evidence.get(problem.port.name)) and shown.mends(problem):
            found["fixed"].append(problem)
    return Standings(other, found)


def _problems(run: Run) -> list[Problem]:
    """A fault of the host is no failure of the commit."""
    judged = verdicts(run.record)
    return [each for port in run.record.ports if judged[port.name] == "fail" for each in problems_of(run, port)]


def _tried(port: PortRecord, problem: Problem) -> bool:
    if port.failure is None or port.failure.host_fault:
        return bool(port.unexpected) and port.failure is None
    return port.failure.phase == problem.phase or _came_through(port, problem.phase)


def _came_through(port: PortRecord, phase: str) -> bool:
    return bool(port.suites) or any(p.name == phase and p.status in ("succeeded", "cached") for p in port.phases)


class _Evidence:
    def __init__(self, port: PortRecord) -> None:
        self._port = port
        self._passed = {_identity(test) for test in port.tests if test.green and test.passed}
        self._checks = {(suite.name, suite.driver): set(suite.checks) for suite in port.suites}

    def mends(self, problem: Problem) -> bool:
        if problem.failure and problem.phase == "test":
            return self._port.green and bool(self._passed) and not self._port.unaffected
        if problem.failure:
            return self._port.green or _came_through(self._port, problem.phase)
        checks = set(problem.group.checks if problem.group else ())
        return all(
            _identity(test) in self._passed and checks <= self._checks.get((test.suite, test.driver), set())
            for test in problem.tests
        )
