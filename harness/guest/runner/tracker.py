"""Follows one process, and gathers what each of its tests printed, did with Vulkan and reported."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ..protocol.checks import Covered, Found, Hazard, LayerActive, NotChecked, Noted, Seen
from ..protocol.journal import Entered
from ..protocol.pictures import Shown
from ..protocol.tests import Ended, Result, Started, Status
from ..protocol.witness import (
    DevicesHeld,
    DevicesListed,
    InstanceMade,
    Misuse,
    ProcessLeft,
    Reach,
    Stage,
    Submitted,
    Use,
    VulkanSought,
)
from .dialects import Dialect
from .excerpt import Excerpt, joined
from .hazards import as_finding

EVENTS = (
    Started,
    Ended,
    InstanceMade,
    DevicesListed,
    DevicesHeld,
    ProcessLeft,
    Submitted,
    Use,
    Misuse,
    VulkanSought,
    LayerActive,
    Found,
    NotChecked,
    Noted,
    Covered,
    Hazard,
    Shown,
    Entered,
)
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MOST_MISUSES = 50  # kinds; a check may look for one among many
SHOWN_MISUSES = 3
MISUSE_LABEL = "Validation Error:"


class Span:
    """What happened during a part of the process."""

    def __init__(self, devices: Iterable[str] = (), listed: bool = False) -> None:
        self.began = time.monotonic()
        self.output = Excerpt()
        self.misuses: list[Misuse] = []
        self.pictures: list[Shown] = []
        self.entered: list[int] = []
        self._listed, self._devices, self._queues = listed, set(devices), set[str]()
        self.last: tuple[Stage, ...] = ()
        self._counts: Counter[Use] = Counter()
        self._seen: dict[Found | NotChecked | Noted | Covered, None] = {}

    def see(self, event: Found | NotChecked | Noted | Covered) -> None:
        self._seen[event] = None

    @property
    def seen(self) -> Seen:
        return Seen(
            found=tuple(each for each in self._seen if isinstance(each, Found)),
            not_checked=tuple(each for each in self._seen if isinstance(each, NotChecked)),
            noted=tuple(each for each in self._seen if isinstance(each, Noted)),
            covered=tuple(each for each in self._seen if isinstance(each, Covered)),
        )

    @property
    def reach(self) -> Reach:
        return Reach(listed=self._listed, devices=tuple(sorted(self._devices)), queues=tuple(sorted(self._queues)))

    def add(self, event: DevicesListed | DevicesHeld | Submitted | Use | Misuse) -> None:
        match event:
            case DevicesListed(count):
                self._listed |= count > 0
            case DevicesHeld():
                self._devices.add(event.device)
            case Submitted():
                self._queues.add(event.device)
                self.last = event.last or self.last
            case Use():
                self._counts[replace(event, count=0)] += event.count
            case Misuse(rule) if len(self.misuses) < _MOST_MISUSES and all(rule != each.rule for each in self.misuses):
                self.misuses.append(event)

    @property
    def stages(self) -> dict[Stage, None]:
        return dict.fromkeys(stage for use in self._counts for stage in use.stages)

    def add_faults(self, other: "Span") -> None:
        for misuse in other.misuses:
            self.add(misuse)
        self._seen |= {event: None for event in other._seen if not isinstance(event, Covered)}

    def as_evidence(self, result: Result, *, marked: bool) -> Result:
        uses = tuple(replace(use, count=count) for use, count in self._counts.items())
        misuses, pictures = tuple(self.misuses), tuple(self.pictures)
        result = replace(result, reach=self.reach, last=self.last, entered=tuple(self.entered))
        return replace(result, uses=uses, misuses=misuses, seen=self.seen, pictures=pictures, marked=marked)


class Tracker:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.results: list[Result] = []
        self.open: str | None = None  # the running test; empty after a start that gives no name
        self.span = Span()  # since the last start or result
        self.whole = Span()
        self.outside = Span()  # the misuses and findings that lay in no test
        self.ran_outside: dict[Stage, None] = {}
        self.awaited: dict[str, Span] = {}  # tests that have run, and whose results will be in files
        self.instances: set[InstanceMade] = set()
        self.layers: set[str] = set()
        self.sought = False
        self._held: dict[int, Counter[str]] = defaultdict(Counter)  # the devices of each process

    def hear(self, event: object) -> None:
        match event:
            case Started(name):
                self._start(name)
            case Ended(name, status, message):
                self._end(name, status, message)
            case InstanceMade():
                self.instances.add(event)
            case VulkanSought():
                self.sought = True
            case LayerActive(layer):
                self.layers.add(layer)
            case Hazard() if found := as_finding(event):
                self.hear(found)
            case Found() | NotChecked() | Noted() | Covered():
                self.span.see(event)
                self.whole.see(event)
            case Shown():
                self.span.pictures.append(event)
                self.whole.pictures.append(event)
            case Entered(number):
                self.span.entered.append(number)
            case ProcessLeft(process):
                self._held.pop(process, None)
            case DevicesListed() | DevicesHeld() | Submitted() | Use() | Misuse():
                if isinstance(event, DevicesHeld):
                    self._held[event.process][event.device] += event.change
                self.span.add(event)
                self.whole.add(event)

    def line(self, line: str) -> None:
        line = _ESCAPES.sub("", line).rstrip()
        dialect = self.dialect
        start = dialect.start.search(line) if dialect.start else None
        name = (start.groupdict().get("name") or "").strip() if start else ""
        if name:
            self._start(name)
        if dialect.result and (ended := dialect.result.search(line)):
            groups = {key: text or "" for key, text in ended.groupdict().items()}
            status = dialect.status(groups.get("status", ""))
            self._end(groups.get("name", ""), status, " ".join(groups.get("message", "").split()))
        elif not start:
            self.span.output.add(line)
        if start and not name and self.open is None:
            self._start("")

    def add_from_files(self, results: Iterable[Result]) -> None:
        found = list(results)
        if self.open and any(result.name == self.open for result in found):
            self._await(self.open)
            self._begin_span(None)
        for result in found:
            span = self.awaited.get(result.name)
            self.results.append(span.as_evidence(result, marked=True) if span else replace(result, marked=False))
        for result in found:
            self.awaited.pop(result.name, None)

    def close(self, name: str, status: Status, reason: str) -> None:
        """The span since the last mark is this test's."""
        wanted = status != "Pass" or self.dialect.keeps_passing_output
        result = Result(
            name=name,
            status=status,
            seconds=time.monotonic() - self.span.began,
            reason=reason if wanted else "",
            output=str(self.span.output) if wanted else "",
        )
        self.results.append(self.span.as_evidence(result, marked=self.open is not None or self.dialect.in_turn))
        self._begin_span(None)

    def leave_span(self) -> None:
        """The span since the last mark is no test's."""
        self.outside.add_faults(self.span)
        self.ran_outside |= self.span.stages

    def trailing(self) -> str:
        """What was printed after the last test, and the misuses of Vulkan that belong to none."""
        return joined(*map(describe, self.outside.misuses[:SHOWN_MISUSES]), str(self.span.output))

    def _start(self, name: str) -> None:
        if name and name == self.open:  # its runner repeats it
            self.span.began = time.monotonic()
            return
        if self.open and self.dialect.in_files:
            self._await(self.open)
        elif self.open:
            self.close(self.open, "Missing", f"no result before {name} started")
        else:
            self.leave_span()
        self._begin_span(name)

    def _begin_span(self, name: str | None) -> None:
        """A test shares the devices that its process holds, or else the search that has found none."""
        held, so_far = [device for each in self._held.values() for device in +each], self.whole.reach
        self.open = name
        self.span = Span() if self.dialect.own_processes else Span(held, so_far.listed and not so_far.devices)

    def _await(self, name: str) -> None:
        """Two tests may have one name, and neither's faults may be lost."""
        if earlier := self.awaited.get(name):
            self.span.add_faults(earlier)
        self.awaited[name] = self.span

    def _end(self, name: str, status: Status, reason: str) -> None:
        if name := (name or self.open or "").strip():
            if self.open and self.open != name:  # tests overlap, so the marks say nothing of whose a use is
                self.open = None
            self.close(name, status, reason)


def describe(misuse: Misuse) -> str:
    return f"{MISUSE_LABEL} [ {misuse.rule} ]\n{misuse.message}"
