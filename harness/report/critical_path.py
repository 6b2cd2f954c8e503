"""The chain of work that a run had to wait for, from its trace."""

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.runs.run import Run
from harness.store.trace import TRACE, Span, Trace, read_trace

_AT_ONCE = 0.1  # seconds: what ended this shortly before a start was its cause
_TASKS = ("prepare", "setup", "suite")
_BETWEEN = "the harness's own work"
_LEAST_SHARE = 0.005  # of the run, for a row of its own


class Link(NamedTuple):
    port: str
    name: str
    start: float
    seconds: float
    installing: bool = False


class CriticalPath(NamedTuple):
    links: list[Link]  # those that are long enough to matter
    rest: float  # the seconds of the others
    seconds: float

    @property
    def installing(self) -> float:
        return sum(link.seconds for link in self.links if link.installing)


def critical_path_of(run: Run) -> CriticalPath | None:
    """None without a trace of this very run. A merged run may have that of one of its shards."""
    trace = read_trace(path) if (path := run.file(TRACE)) else None
    if trace is None or trace.run != run.id or not (links := chain_of(trace)):
        return None
    seconds = sum(link.seconds for link in links)
    shown = [link for link in links if link.seconds >= _LEAST_SHARE * seconds]
    return CriticalPath(shown, seconds - sum(link.seconds for link in shown), seconds)


def chain_of(trace: Trace) -> list[Link]:
    """Links that cover the whole run. Each is what the next waited for: for its result, or else for its job."""
    by_id = {span.id: span for span in trace.spans}
    holders = {span.parent for span in trace.spans if span.kind in _TASKS}
    wide = [span for span in trace.spans if span.kind == "phase" and span.id in holders]
    installs: dict[int | None, list[Span]] = {}
    for span in sorted(trace.spans, key=lambda span: (span.start, -span.end)):
        if span.kind == "install":
            installs.setdefault(span.parent, []).append(span)
    whole = {span.id for span in trace.spans if span.kind in ("phase", *_TASKS)} - {span.id for span in wide}
    loose = [span for parent, own in installs.items() if parent not in whole for span in own]
    steps = [span for span in trace.spans if span.id in whole]
    steps += [span for span in loose if span.parent not in by_id or by_id[span.parent].kind != "install"]
    steps = sorted((span for span in steps if span.seconds > 0), key=lambda span: span.end)
    links: list[Link] = []
    now, later = max((span.end for span in trace.spans), default=0.0), None
    while now > 0:
        step = _awaited(steps, now, later, by_id)
        if (end := step.end if step else 0.0) < now:
            around = next((each for each in wide if each.start <= (end + now) / 2 <= each.end), None)
            port, name = (around.port, around.name) if around else ("", _BETWEEN)
            if later and later.waited >= (now - end) / 2:
                port, name = later.port, "waiting for a core"
            links.append(Link(port, name, end, now - end))
        if step is None:
            break
        links += reversed(list(_parts(step, installs.get(step.id, []))))
        now, later = step.start, step
    return _joined(links[::-1])


def _awaited(steps: Sequence[Span], now: float, later: Span | None, by_id: dict[int, Span]) -> Span | None:
    """`steps` are sorted by their ends."""
    last = bisect.bisect_right(steps, now, key=lambda span: span.end)
    if not last:
        return None
    recent = steps[bisect.bisect_left(steps, steps[last - 1].end - _AT_ONCE, key=lambda span: span.end) : last]
    if later is None:
        return recent[-1]
    port = by_id.get(later.parent) if later.parent is not None else None
    needed = {by_id[other].port for other in (port.after if port else ()) if other in by_id}
    return max(
        recent,
        key=lambda span: (
            span.id in later.after,
            span.port == later.port and span.kind == "phase",
            span.port == later.port,
            span.port in needed,
            span.end,
        ),
    )


def _parts(step: Span, installs: Sequence[Span]) -> Iterator[Link]:
    name = {"suite": f"suite {step.name}", "prepare": f"preparing {step.name}"}.get(step.kind, step.name)
    now = step.start
    for each in installs:
        start, end = max(now, each.start), min(each.end, step.end)
        if start < end:
            yield Link(step.port, name, now, start - now)
            purpose = "" if each.name.endswith(step.name) else f", for {step.name}"
            yield Link(step.port, each.name + purpose, start, end - start, installing=True)
            now = end
    yield Link(step.port, name, now, step.end - now, installing=step.kind == "install")


def _joined(links: Sequence[Link]) -> list[Link]:
    """A step that an installation or a gap has cut in two is one link, which starts where its first part does."""
    found: dict[tuple[str, str], Link] = {}
    for link in (link for link in links if link.seconds > 0):
        first = found.get((link.port, link.name))
        found[link.port, link.name] = first._replace(seconds=first.seconds + link.seconds) if first else link
    return list(found.values())
