"""Enters a run into the ledger, and drops what is then too old."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from harness.runs.catalog import of_checkout
from harness.runs.history.ledger import (
    EXPECTED_FAIL,
    FLAKE,
    NO_RESULT,
    PASS,
    RED,
    RUNS,
    BuildEntry,
    Entry,
    Ledger,
    PortLedger,
    Since,
    SuiteEntry,
    SuiteLedger,
    Totals,
    packed,
)
from harness.runs.run import Run
from harness.store.files import digest
from harness.store.flake_record import FLAKES, FLAKES_FORMAT, Rate, Rates, rates_file
from harness.store.records import FLAKY_STATUSES, Pace, PortRecord, SuiteRecord, TestRecord

# The other phases download or install what the cache lacks, so their times tell nothing of the port.
TIMED_PHASES = ("extract", "patch", "configure", "spirv", "build", "stage")
_MARKS = {status: mark for mark, status in RED.items()} | {"Pass": PASS, "Warn": PASS, "ExpectedFail": EXPECTED_FAIL}

T = TypeVar("T", SuiteEntry, BuildEntry, Totals)
_Results = Mapping[str, tuple[str, float | None]]  # by name, a test's mark and its time


def ledger_name(port: PortRecord) -> str:
    return f"{port.name} (checkout)" if of_checkout(port) else port.name


def is_evidence(run: Run) -> bool:
    """After a fault of the host, a result says little. An interrupted `flakes` has its counts all the same."""
    return run.is_yardstick or (run.record.command == FLAKES and any(rates_of(run, port) for port in run.record.ports))


def rates_of(run: Run, port: PortRecord) -> tuple[Rate, ...]:
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        if path := run.file(rates_file(port.name)):
            found = msgspec.json.decode(path.read_bytes(), type=Rates)
            return found.rates if found.format <= FLAKES_FORMAT else ()
    return ()


def entered(ledger: Ledger, run: Run, *, last: bool = False) -> Ledger:
    """The run takes its place by its id. `last` puts it at the end, whatever the clocks of other machines said."""
    ports = dict(ledger.ports)
    for port in run.record.ports:
        own = ports.get(ledger_name(port), PortLedger())
        suites = {(suite.name, suite.driver): suite for suite in own.suites}
        for key, entry, results in (_repeated if run.record.command == FLAKES else _tested)(run, port):
            suite = suites.get(key) or SuiteLedger(name=key[0], driver=key[1])
            if run.record.command == "merge":
                suite = replace(suite, entries=tuple(_without_shards(suite.entries)))
            suites[key] = _with_entry(suite, entry, results, last)
        builds = _placed(own.builds, build, last)[0] if (build := build_entry(run, port)) else own.builds
        if suites or builds:
            ports[ledger_name(port)] = PortLedger(suites=tuple(suites.values()), builds=builds)
    totals, gone = _placed(ledger.totals, totals_of(run), last)
    return replace(ledger, ports=_tested_since(ports, gone.run) if gone and gone.night else ports, totals=totals)


def _tested_since(ports: Mapping[str, PortLedger], run: str) -> dict[str, PortLedger]:
    """Without the suites and ports that have left the tree."""
    left = {
        name: replace(port, suites=tuple(each for each in port.suites if any(e.run > run for e in each.entries)))
        for name, port in ports.items()
    }
    return {name: port for name, port in left.items() if port.suites or any(each.run > run for each in port.builds)}


def totals_of(run: Run) -> Totals:
    ports = run.record.ports
    return Totals(
        run=run.id,
        night=run.record.command == "nightly",
        outcome=run.record.outcome,
        selection=_short(run.selection),
        ports=tuple(port.name for port in ports),
        seconds=round(run.record.seconds),
        passed=sum(test.status == "Pass" for port in ports for test in port.tests),
        unexpected=sum(len(port.unexpected) for port in ports),
        shaders=sum(bool(shader.dispatched) for port in ports for shader in port.coverage),
        night_fault=run.record.night_fault,
    )


def _short(value: object) -> str:
    return digest(value)[:12]


def _entry(run: Run, setup: object, inputs: object) -> Entry:
    host = run.record.host
    return Entry(
        run=run.id,
        night=run.record.command == "nightly",
        machine=_short([host.processor, host.cores, host.architecture, host.engine]),
        setup=_short(setup),
        inputs=_short(inputs) if inputs else "",
    )


def build_entry(run: Run, port: PortRecord) -> BuildEntry | None:
    unknown = Pace(cache="mixed" if port.incremental else "unknown")
    phases = {
        phase.name: (phase.seconds, phase.pace or unknown)
        for phase in port.phases
        if phase.status == "succeeded" and phase.name in TIMED_PHASES
    }
    entry = _entry(run, sorted(port.options.items()), port.key)
    return BuildEntry(**msgspec.structs.asdict(entry), phases=phases) if phases else None


def suite_entry(run: Run, port: PortRecord, suite: SuiteRecord) -> SuiteEntry:
    """With no results yet. A test's time depends on those that ran before it in its process, so the choice counts."""
    record = run.record
    checks = [suite.checks, suite.profile, suite.not_validated, record.line_coverage]
    setup = [sorted(port.options.items()), checks, record.full, sorted(record.keywords), record.shard]
    setup += [run.id] * bool(suite.unaffected)
    known = port.key and port.test_inputs and "unknown" not in port.test_inputs.get(f"driver {suite.driver}", "")
    entry = _entry(run, setup, known and [port.key, sorted(port.test_inputs.items())])
    return SuiteEntry(**msgspec.structs.asdict(entry), pace=suite.pace or Pace(), shard=(record.shard or (0,))[0])


def time_of(test: TestRecord) -> float | None:
    """A test that fails may end early or hang."""
    return test.seconds if test.status in ("Pass", "Warn") and len(test.tries) < 2 else None


def _mark(test: TestRecord) -> str:
    return FLAKE if test.status in FLAKY_STATUSES else _MARKS.get(test.status, NO_RESULT)


def _tested(run: Run, port: PortRecord) -> Iterator[tuple[tuple[str, str | None], SuiteEntry, _Results]]:
    results: dict[tuple[str, str | None], dict[str, tuple[str, float | None]]] = defaultdict(dict)
    for test in port.tests:
        if (mark := _mark(test)) != NO_RESULT:
            results[test.suite, test.driver][test.name] = mark, time_of(test)
    suites = {(suite.name, suite.driver): suite for suite in port.suites}
    for key, own in results.items():
        suite = suites.get(key) or SuiteRecord(name=key[0], runner="", driver=key[1])
        if not suite.from_run:
            yield key, suite_entry(run, port, suite), own


def _repeated(run: Run, port: PortRecord) -> Iterator[tuple[tuple[str, str | None], SuiteEntry, _Results]]:
    """Only the file of rates is there after an interrupt. The record adds whether a baseline expects the failure."""
    marks = {(test.suite, test.driver, test.name): _mark(test) for test in port.tests}
    by_suite: dict[tuple[str, str | None], list[Rate]] = defaultdict(list)
    for rate in (rate for rate in rates_of(run, port) if rate.runs):
        by_suite[rate.suite, rate.driver].append(rate)

    def mark(rate: Rate) -> str:
        if 0 < rate.failures < rate.runs:
            return FLAKE
        return marks.get((rate.suite, rate.driver, rate.name), "F" if rate.failures else PASS)

    for key, rates in by_suite.items():
        entry = SuiteEntry(run=run.id, setup=FLAKES, repeats={rate.name: (rate.failures, rate.runs) for rate in rates})
        yield key, entry, {rate.name: (mark(rate), None) for rate in rates}


def _placed(kept: Sequence[T], new: T, last: bool) -> tuple[tuple[T, ...], T | None]:
    """With the new one, and the one that must go for it. So no number of runs by day pushes a night out."""
    entries = [each for each in kept if each.run != new.run]
    place = len(entries)
    while place and not last and entries[place - 1].run > new.run:
        place -= 1
    entries.insert(place, new)
    alike = [at for at, each in enumerate(entries) if each.night == new.night]
    gone = entries.pop(alike[0]) if len(alike) > RUNS else None
    return tuple(entries), gone


def _with_entry(suite: SuiteLedger, entry: SuiteEntry, results: _Results, last: bool) -> SuiteLedger:
    names = tuple(dict.fromkeys((*suite.tests, *results)))
    column = [results.get(name, (NO_RESULT, None)) for name in names]
    while column and column[-1][0] == NO_RESULT:
        column.pop()
    none = packed(None)
    times = b"".join(none if seconds is None else packed(seconds) for _, seconds in column)
    entry = replace(entry, marks="".join(mark for mark, _ in column), times=times)
    entries, gone = _placed(suite.entries, entry, last)
    longer = replace(suite, tests=names, entries=entries)
    # A failure may go on for longer than entries are kept.
    return _without_dead_names(replace(longer, since=_streaks(suite))) if gone else longer


def _streaks(suite: SuiteLedger) -> dict[str, Since]:
    red = {place for entry in suite.entries for place, mark in enumerate(entry.marks) if mark in RED}
    return {suite.tests[place]: since for place in sorted(red) if (since := suite.streak(place)).first_bad}


def _without_shards(entries: Sequence[SuiteEntry]) -> Sequence[SuiteEntry]:
    """A merged run has the results of the shards just before it, which must not count twice."""
    left, seen = list(entries), {0}
    while left and left[-1].shard not in seen:
        seen.add(left.pop().shard)
    return left


def _without_dead_names(suite: SuiteLedger) -> SuiteLedger:
    newest_first = suite.entries[::-1]
    live = [at for at in range(len(suite.tests)) if any(entry.mark(at) != NO_RESULT for entry in newest_first)]
    if len(live) == len(suite.tests):
        return suite
    names = tuple(suite.tests[at] for at in live)
    entries = tuple(
        replace(
            entry,
            marks="".join(map(entry.mark, live)).rstrip(NO_RESULT),
            times=b"".join(entry.times[2 * at : 2 * at + 2] for at in live),
        )
        for entry in suite.entries
    )
    since = {name: suite.since[name] for name in suite.since.keys() & set(names)}
    return replace(suite, tests=names, entries=entries, since=since)
