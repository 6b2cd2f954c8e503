"""Finds what a port's move to another version left stale."""

from collections.abc import Iterator

from msgspec.structs import replace

from harness.errors import HostError
from harness.inputs.snapshot import freeze
from harness.jail.jail import Jail
from harness.phases.progress import Observer
from harness.recipe.plist import read_plist
from harness.recipe.port import Port
from harness.runs.execute import run_ports
from harness.runs.request import Request
from harness.runs.wording import trouble
from harness.store.records import PortRecord, Record
from harness.suites.baselines.read import load_baseline
from harness.text import some


class Stale(Record, frozen=True, kw_only=True):
    kind: str  # patch, exclusion, plist or baseline; "unchecked" where the trial stopped early
    text: str


def find_stale(request: Request, jail: Jail, observer: Observer) -> Iterator[Stale]:
    """Tries a copy of the port without its plist and its stale patches, so that one go finds all."""
    (origin,) = request.wanted
    port = request.ports[origin]
    with jail.cache.scratch() as scratch:
        trial = freeze(port, scratch / "tree")
        (trial.folder / "pkg-plist").unlink(missing_ok=True)

        def attempt() -> PortRecord:
            ports = request.ports | {origin: trial}
            run = run_ports(replace(request, ports=ports, logs=scratch / "logs"), jail, observer).record
            if run.outcome == "interrupted":
                raise KeyboardInterrupt
            if run.failure:
                raise HostError(run.failure.message, run.failure.hint)
            return next(each for each in run.ports if each.origin == origin)

        record = attempt()
        if record.failure and record.failure.patches:
            yield from (Stale(kind="patch", text=line) for line in record.failure.message.split("\n"))
            for name in record.failure.patches:
                (trial.patch_folder / name).unlink()
            record = attempt()
    for rule in record.stale_rules:
        yield Stale(kind="exclusion", text=f"the shader rule for {rule} applies to no module")
    if record.package and (plist := read_plist(port, jail.architecture)):
        listed, staged = set(plist.files), set(record.package.files)
        for verb, names in (("is no longer staged", listed - staged), ("is staged, but not listed", staged - listed)):
            yield from [Stale(kind="plist", text=f"{some(sorted(names), 8)} {verb}")] if names else []
    yield from (Stale(kind="baseline", text=text) for text in dict.fromkeys(_baselines(port, record, request)))
    if not record.green:
        yield Stale(kind="unchecked", text=f"without what is stale, {trouble(record)}")


def _baselines(port: Port, record: PortRecord, request: Request) -> Iterator[str]:
    if not record.tests:
        return
    used, entries = set[str](), dict[str, str]()
    for driver in dict.fromkeys(test.driver for test in record.tests):
        baseline = load_baseline(port.folder, driver, port.configuration)
        rules = (*baseline.skips, *baseline.flakes, *(baseline.expected_skips or ()))
        entries |= {e.place: e.name for e in baseline.fails.values()} | {r.place: r.pattern.pattern for r in rules}
        for test in (test for test in record.tests if test.driver == driver):
            names = (test.name, f"{test.suite}/{test.name}")
            used |= {baseline.fails[name].place for name in names if name in baseline.fails}
            used |= {rule.place for rule in rules if any(map(rule.pattern.search, names))}
            if test.status == "UnexpectedImprovement" and (expected := baseline.expectation(test)):
                yield f"{expected.place}: {names[1]} no longer fails"
    tier = "" if request.settings.selection.full else " of the default tier"
    yield from (f"{place}: {name} fits no test{tier}" for place, name in entries.items() if place not in used)
