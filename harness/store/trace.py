"""trace.json: what a run did and when, in Chrome's trace-event format, which Perfetto opens."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

TRACE = "trace.json"
TRACE_FORMAT = 1

# "prepare" is a piece of what tests need, "step" a compiler call or other step of a build, "batch" a test process.
Kind = Literal["run", "port", "phase", "prepare", "setup", "suite", "install", "step", "batch"]
# The rows of a port, from the top. An installation lies within whatever waits for it.
_ROWS = {"prepare": "preparing", "setup": "suites", "suite": "suites", "step": "build steps", "batch": "test processes"}
_ORDER = ("phases", *dict.fromkeys(_ROWS.values()))


class Span(Struct, kw_only=True):
    """Its times are seconds since the run began."""

    id: int
    kind: Kind
    name: str
    start: float
    end: float
    port: str = ""
    parent: int | None = None
    after: tuple[int, ...] = ()  # those that had to end before it could start
    waited: float = 0.0  # for a job, before `start`

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Trace(Struct, frozen=True):
    run: str
    jobs: int
    spans: Sequence[Span]


class _Arguments(Struct, omit_defaults=True):
    name: str = ""
    sort_index: int | None = None
    id: int | None = None
    port: str = ""
    parent: int | None = None
    after: tuple[int, ...] = ()
    waited: float = 0.0


class _Event(Struct, omit_defaults=True):
    ph: str
    name: str
    pid: int
    tid: int
    args: _Arguments
    cat: Kind | None = None
    ts: int | None = None  # in microseconds, as `dur` is
    dur: int | None = None


class _About(Struct):
    format: int
    run: str
    jobs: int


class _File(Struct, rename="camel"):
    trace_events: list[_Event]
    other_data: _About


def write_trace(trace: Trace, folder: Path) -> None:
    file = _File(list(_events(trace.spans)), _About(TRACE_FORMAT, trace.run, trace.jobs))
    (folder / TRACE).write_bytes(msgspec.json.encode(file) + b"\n")


def read_trace(path: Path) -> Trace | None:
    """None if it is missing, damaged or of a newer harness."""
    try:
        file = msgspec.json.decode(path.read_bytes(), type=_File)
        spans = [
            Span(
                id=event.args.id,
                kind=event.cat,
                name=event.name,
                start=event.ts / 1e6,
                end=(event.ts + max(0, event.dur)) / 1e6,
                port=event.args.port,
                parent=event.args.parent,
                after=event.args.after,
                waited=event.args.waited,
            )
            for event in file.trace_events
            if event.cat and event.args.id is not None and event.ts is not None and event.dur is not None
        ]
    except (OSError, ValueError, OverflowError):
        return None
    about = file.other_data
    return Trace(about.run, about.jobs, spans) if about.format <= TRACE_FORMAT else None


def _events(spans: Sequence[Span]) -> Iterator[_Event]:
    """A port is a process. On one thread, slices must nest, so each kind gets as many threads as it needs."""
    processes: dict[str, int] = {}
    rows: dict[tuple[str, str], list[tuple[int, list[int]]]] = {}  # each thread with the ends of its open slices
    places: dict[int | None, tuple[str, int]] = {}
    threads = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.id)):
        start, end = round(span.start * 1e6), round(span.end * 1e6)
        if span.port not in processes:
            processes[span.port] = threads = threads + 1  # Perfetto takes a thread of the same number for its main one
            yield _Event("M", "process_name", threads, 0, _Arguments(name=span.port or "harness"))
            yield _Event("M", "process_sort_index", threads, 0, _Arguments(sort_index=threads))
        pid, (above, beneath) = processes[span.port], places.get(span.parent, ("phases", 0))
        title = _ROWS.get(span.kind, above)
        own = rows.setdefault((span.port, title), [])
        for _, ends in own:
            while ends and ends[-1] <= start:
                ends.pop()
        nested = (row for row in own if row[0] == beneath and (not row[1] or end <= row[1][-1]))
        if (row := next(nested, None) or next((row for row in own if not row[1]), None)) is None:
            own.append(row := (threads := threads + 1, []))
            name, place = f"{title} {len(own)}" if own[1:] else title, _ORDER.index(title) * 10_000 + len(own)
            yield _Event("M", "thread_name", pid, threads, _Arguments(name=name))
            yield _Event("M", "thread_sort_index", pid, threads, _Arguments(sort_index=place))
        row[1].append(end)
        places[span.id] = title, row[0]
        more = _Arguments(id=span.id, port=span.port, parent=span.parent, after=span.after, waited=span.waited)
        yield _Event("X", _encodable(span.name), pid, row[0], more, span.kind, start, end - start)


def _encodable(name: str) -> str:
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()
