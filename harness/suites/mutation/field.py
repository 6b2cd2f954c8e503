"""All the faults that a port's shaders could be given, and what the survey says of each."""

import dataclasses
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.errors import PortError
from harness.guest.faults.plant import planted, spots_of
from harness.guest.module.binary import Module, read_module
from harness.guest.module.glsl import Glsl
from harness.guest.module.shapes import Shapes
from harness.guest.module.tables.grammar import Op
from harness.guest.protocol.checks import Covered, Fault, Marks, OfModule
from harness.store.files import inside
from harness.suites.checks.setup import instrumented_folder
from harness.suites.choose import matches
from harness.suites.judging.source_files import Sources
from harness.suites.mutation.survey import Tester
from harness.suites.session import Session

Covering = tuple[str | None, Hashable]  # a file, and something of it that a test covers


class _Table(NamedTuple):
    """What each mark of one module stands for."""

    reached: dict[int, list[int]]  # faults, by their numbers
    differs: dict[int, list[int]]
    lines: dict[int, list[Covering]]


class Field:
    """A fault has a number here. In `faults`, its file is a path in the source, or else names its module."""

    def __init__(self, session: Session, sources: Sources, testers: Sequence[Tester]) -> None:
        self._session, self._sources, self._folder = session, sources, instrumented_folder(session)
        self.testers = [each for each in testers if each.sighting.covered]
        self.faults: list[Fault] = []
        self.reached: set[int] = set()
        self.differs_for: dict[int, list[Tester]] = defaultdict(list)
        self._numbers: dict[Fault, int] = {}
        self._tables: dict[str, _Table] = {}
        self._halves: dict[str, bool] = {}
        for tester in self.testers:
            differing: set[int] = set()
            for table, mark in self._marks(tester):
                self.reached.update(table.reached.get(mark, ()))
                differing.update(table.differs.get(mark, ()))
            for number in differing:
                self.differs_for[number].append(tester)

    def add_unused_shaders(self) -> None:
        """Those of the recipe's modules whose source no test runs. No fault in them can be caught."""
        session = self._session
        events = {event.table: event for tester in self.testers for event in tester.sighting.covered}
        used = {source for event in events.values() for source in self._sources.shaders.sources(event)}
        unused = {module.sha256: module for module in session.manifest.modules if module.source not in used}
        twins = session.debug_modules() if unused else None
        for sha256, module in unused.items():
            twin = twins / f"{sha256}.spv" if twins else None
            path = twin if twin and twin.is_file() else session.modules() / f"{module.name}.spv"
            for spot in spots_of(read_module(path.read_bytes())):
                self._number(spot.fault, OfModule(sha256=sha256))

    def covered_by(self, tester: Tester) -> set[Covering]:
        """Its modules, its lines and ways out of branches, and the faults that make a difference to it."""
        driver = tester.bench.driver.name
        found: set[Covering] = {(self._source(event), (driver, event.body)) for event in tester.sighting.covered}
        for table, mark in self._marks(tester):
            found.update(table.lines.get(mark, ()))
            found.update((self.faults[number].file, number) for number in table.differs.get(mark, ()))
        return found

    def shaders_of(self, tester: Tester) -> set[Covering]:
        """A shader in half precision counts apart, since its tests are too lax to see a small error."""
        for event in (event for event in tester.sighting.covered if event.table not in self._halves):
            self._halves[event.table] = _has_halves(self._module(event))
        driver = tester.bench.driver.name
        return {(self._source(event), (driver, self._halves[event.table])) for event in tester.sighting.covered}

    def size_of(self, tester: Tester) -> int:
        """Of its modules, in faults that they could be given."""
        tables = {event.table: self._table(event) for event in tester.sighting.covered}
        return sum(len(numbers) for table in tables.values() for numbers in table.reached.values())

    def by_file(self, patterns: Sequence[str]) -> dict[str, list[int]]:
        """A pattern fits a file's path or its last part."""
        files, with_lines = defaultdict(list), {fault.file for fault in self.faults if fault.line}
        for number, fault in enumerate(self.faults):
            if fault.line or fault.file not in with_lines:  # else it is one of those again, in a module that has none
                files[fault.file or ""].append(number)
        fitting = (file for file in files if matches(file, patterns) or matches(file.rpartition("/")[2], patterns))
        return {file: files[file] for file in sorted(fitting if patterns else files)}

    def name_of(self, number: int, seed: int | str = "") -> str:
        """The same in each run, whatever other faults there are."""
        return hashlib.sha256(msgspec.json.encode([seed, self.faults[number]])).hexdigest()[:24]

    def sample(self, files: dict[str, list[int]], count: int, seed: int) -> list[int]:
        """The files take turns, so that a large one does not crowd out the others. A longer sample starts the same."""
        order = sorted(files, key=lambda file: hashlib.sha256(msgspec.json.encode([seed, file])).digest())
        shuffled = (sorted(files[file], key=lambda number: self.name_of(number, seed)) for file in order)
        turns = (number for turn in itertools.zip_longest(*shuffled) for number in turn if number is not None)
        return list(itertools.islice(turns, count))

    def plant(self, number: int, testers: Iterable[Tester], folder: Path) -> None:
        """Write each module of these tests that has the fault's place, with the fault in it."""
        for event in {event.table: event for tester in testers for event in tester.sighting.covered}.values():
            if any(number in numbers for numbers in self._table(event).differs.values()):
                module = self._module(event)
                spots = [spot for spot in spots_of(module) if self._located(spot.fault, event) == self.faults[number]]
                if spots and event.sha256.isalnum():
                    (folder / f"{event.sha256}.spv").write_bytes(planted(module, spots).to_bytes())

    def _marks(self, tester: Tester) -> Iterator[tuple[_Table, int]]:
        for event in tester.sighting.covered:
            table, bits = self._table(event), f"{int(event.hits or '0', 16):b}"[::-1]
            yield from ((table, mark) for mark, bit in enumerate(bits) if bit == "1")

    def _table(self, event: Covered) -> _Table:
        if event.table not in self._tables:
            try:
                marks = msgspec.json.decode(self._read(event.table), type=Marks)
            except msgspec.DecodeError as error:
                raise self._damaged(str(error)) from None
            table = self._tables[event.table] = _Table(defaultdict(list), defaultdict(list), defaultdict(list))
            for each in marks.faults:
                number = self._number(each.fault, event)
                table.reached[each.reached].append(number)
                table.differs[each.differs].append(number)
            for line in marks.lines:
                for mark in line.marks:
                    table.lines[mark].append((self._sources.locate(line.file, event), (line.line,)))
            earlier: dict[Hashable, int] = defaultdict(int)
            for branch in marks.branches:
                place = (self._sources.locate(branch.file, event), branch.line)
                for mark in branch.marks:
                    table.lines[mark].append((place[0], (place[1], earlier[place])))
                    earlier[place] += 1
        return self._tables[event.table]

    def _module(self, event: Covered) -> Module:
        return read_module(self._read(f"{event.table.removesuffix('.json')}.spv"))

    def _source(self, module: OfModule) -> str:
        return self._sources.shaders.sources(module)[0]

    def _located(self, fault: Fault, module: OfModule) -> Fault:
        file = self._sources.locate(fault.file, module) or self._source(module)
        return dataclasses.replace(fault, file=file)

    def _number(self, fault: Fault, module: OfModule) -> int:
        if (located := self._located(fault, module)) not in self._numbers:
            self._numbers[located] = len(self.faults)
            self.faults.append(located)
        return self._numbers[located]

    def _read(self, name: str) -> bytes:
        if (path := inside(self._folder, name)) is None or not path.is_file():
            raise self._damaged(f"there is no file {name}")
        return path.read_bytes()

    def _damaged(self, reason: str) -> PortError:
        hint = f"remove {self._folder}, which tests can write to, and run the command again"
        return PortError(f"the marks of the shaders cannot be read: {reason}", hint)


def _has_halves(module: Module) -> bool:
    shapes = Shapes(module, {})
    typed = any(each.op == Op.TypeFloat and each.operands[0] < 32 for each in module.declarations)
    return typed or any(shapes.glsl(each) in (Glsl.PackHalf2x16, Glsl.UnpackHalf2x16) for each in module.functions)
