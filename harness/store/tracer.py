"""Notes the spans of a run as they happen. In a thread that works for no run, nothing is noted."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.store.trace import Kind, Span, Trace, write_trace

_NOTICEABLE = 1.0  # seconds


class Tracer:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._began, self._numbers = time.monotonic(), itertools.count()

    def now(self) -> float:
        return time.monotonic() - self._began

    def add(self, kind: Kind, name: str, parent: Span | None, start: float, end: float) -> Span:
        port = name if kind == "port" else parent.port if parent else ""
        number, above = next(self._numbers), parent.id if parent else None
        self.spans.append(new := Span(id=number, kind=kind, name=name, start=start, end=end, port=port, parent=above))
        return new


class Within(NamedTuple):
    tracer: Tracer
    span: Span
    progress: Callable[[str], None] | None = None  # who is told of an installation


WITHIN: ContextVar[Within | None] = ContextVar("within", default=None)


@contextmanager
def tracing() -> Iterator[Tracer]:
    """Begin a trace of its own for this thread."""
    tracer = Tracer()
    token = WITHIN.set(Within(tracer, tracer.add("run", "run", None, 0.0, 0.0)))
    try:
        yield tracer
    finally:
        WITHIN.reset(token)


def keep_trace(tracer: Tracer, run: str, jobs: int, folder: Path) -> None:
    """It is no part of the verdict, so a full disk costs only the trace."""
    tracer.spans[0].end = tracer.now()
    with suppress(OSError):
        write_trace(Trace(run, jobs, list(tracer.spans)), folder)


@contextmanager
def span(
    kind: Kind, name: str, after: Iterable[int] = (), progress: Callable[[str], None] | None = None
) -> Iterator[Span]:
    within = WITHIN.get()
    tracer = within.tracer if within else Tracer()
    new = tracer.add(kind, name, within.span if within else None, now := tracer.now(), now)
    new.after = tuple(after)
    token = WITHIN.set(Within(tracer, new, progress or (within.progress if within else None)))
    try:
        yield new
    finally:
        new.end = tracer.now()
        WITHIN.reset(token)


def note(kind: Kind, name: str, seconds: float, *, ago: float = 0.0, waited: float = 0.0) -> None:
    """Something that ended `ago` seconds before now."""
    if within := WITHIN.get():
        end = max(within.span.start, within.tracer.now() - ago)
        new = within.tracer.add(kind, name, within.span, max(within.span.start, end - seconds), end)
        new.waited = round(waited, 3)


@contextmanager
def installing(what: str) -> Iterator[None]:
    """This time is no phase's and no suite's own."""
    within = WITHIN.get()
    if within and within.progress:
        within.progress(f"installing {what}")
    with span("install", f"installing {what}"):
        yield


@contextmanager
def perhaps_installing(what: str) -> Iterator[None]:
    """For a block that is over at once unless it installs something, or waits for another thread that does."""
    started = time.monotonic()
    try:
        yield
    finally:
        if (seconds := time.monotonic() - started) >= _NOTICEABLE:
            note("install", f"installing {what}", seconds)


def adopt(spans: Sequence[Span], began: float) -> None:
    """Take in what another machine has traced, as if it had begun at that `time.monotonic`."""
    if (within := WITHIN.get()) is None:
        return
    tracer, shift = within.tracer, within.tracer.now() - (time.monotonic() - began)
    kept = [each for each in spans if each.kind not in ("run", "port")]
    new = {
        each.id: tracer.add(each.kind, each.name, within.span, each.start + shift, each.end + shift) for each in kept
    }
    for each in kept:
        own = new[each.id]
        own.parent = new[each.parent].id if each.parent in new else own.parent
        own.after, own.waited = tuple(new[other].id for other in each.after if other in new), each.waited


def installed_so_far() -> float:
    """How many seconds of this thread's phase or suite have gone to installing while none of its own work ran."""
    if (within := WITHIN.get()) is None:
        return 0.0
    of, kinds = within.span, ("install", "prepare", "setup", "suite")
    spans = [each for each in list(within.tracer.spans) if each.port == of.port and each.kind in kinds]
    inside = {of.id}
    # What was begun for the tests during the build holds up only a phase that waits for it.
    inside.update(other for each in spans if each.parent == of.id for other in each.after)
    for each in spans:
        if each.parent in inside:
            inside.add(each.id)
    now = within.tracer.now()
    clipped = [
        replace(each, start=max(each.start, of.start), end=min(each.end, now))
        for each in spans
        if each.id != of.id and each.id in inside and each.end > of.start
    ]
    installs = [each for each in clipped if each.kind == "install"]
    works = [each for each in clipped if each.kind in ("setup", "suite")]
    total = 0.0
    for start, end in itertools.pairwise(sorted({edge for each in clipped for edge in (each.start, each.end)})):
        held = {each.parent for each in installs if each.start <= start < each.end}
        if held and all(each.id in held for each in works if each.start <= start < each.end):
            total += end - start
    return total
