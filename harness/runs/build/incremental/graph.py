"""Which step of a build made which file from which, as it was seen to happen and whatever the build files declare."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from harness.runs.build.incremental.notes import Afresh, Notes, Step, in_tree, shown

# Lists of headers, which make reads and a compiler writes anew. They say when to build, and never what.
_HEADER_LISTS = (".d", ".dep", ".Po", ".Plo")


class Graph(NamedTuple):
    steps: tuple[Step, ...] = ()
    fixed: frozenset[str] = frozenset()  # what make itself read, or a script outside its steps
    configured: frozenset[str] = frozenset()  # what was read or written before the build began
    overwritten: frozenset[str] = frozenset()  # what was there before the build, and a step changed

    @property
    def outputs(self) -> set[str]:
        return {name for step in self.steps for name in step.writes}


class Stale(NamedTuple):
    graph: Graph  # of the steps that still hold
    steps: tuple[Step, ...]
    files: frozenset[str]  # what those wrote into the tree, and so must write again


def _refuse(names: Iterable[str], reason: str) -> None:
    if (name := min(names, default=None)) is not None:
        raise Afresh(reason.format(shown(name)))


def stale_after(graph: Graph, edited: Set[str], relinked: Set[str] = frozenset()) -> Stale:
    """All that depends on the edited files, and on the libraries `relinked`, whose symbols have changed."""
    _refuse(edited & graph.configured, "configuring depends on {}")
    _refuse(edited & graph.outputs, "the build writes to {}")
    users = defaultdict(list)
    for step in graph.steps:
        for name in step.reads | step.writes:  # a file that two steps wrote needs both again
            users[name].append(step)
    pending = [step for step in graph.steps if step.links & (edited | relinked)]
    pending += [step for name in edited for step in users[name]]
    steps, files = set[Step](), set[str]()
    while pending:
        if (step := pending.pop()) not in steps:
            steps.add(step)
            pending += [user for name in step.writes - files for user in users[name]]
            files |= step.writes
    files = {name for name in files if in_tree(name) and not name.endswith(_HEADER_LISTS)}
    _refuse((edited | files) & graph.fixed, "the build's own rules depend on {}")
    _refuse(files & graph.overwritten, "the build changes {} in place")
    silent = (step for step in steps if not step.writes)  # such as make's $(shell ...)
    _refuse(
        (name for step in silent for name in step.reads & (edited | files)),
        "a command reads {} and writes no file, so what depends on it cannot be told",
    )
    return Stale(graph._replace(steps=tuple(s for s in graph.steps if s not in steps)), tuple(steps), frozenset(files))


def after_build(graph: Graph, notes: Notes, before: Set[str], changed: Set[str], *, updating: bool) -> Graph:
    """With the steps of a build that has ended well. `before` are the files that it found, `changed` all it wrote."""
    if not notes.has_tool:
        raise Afresh("the build uses neither make nor ninja")
    _refuse(filter(in_tree, notes.script.writes), "the build's script writes {} itself, outside make and ninja")
    _refuse(changed - notes.everything.writes, "{} is written by a program that cannot be followed")
    written = {name for step in notes.steps for name in step.writes}
    overwritten = {name for name in written & before if not name.endswith(_HEADER_LISTS)}
    if updating:
        in_place = {name for step in notes.steps for name in step.reads & step.writes}
        _refuse(overwritten & (in_place | graph.overwritten), "the build changes {} each time that it runs")
        _refuse(overwritten - graph.outputs, "the build has changed {}, which a fresh one leaves alone")
        overwritten.clear()
    read = notes.script.reads | notes.script.links | notes.make.reads
    if not updating:  # all else that ninja reads are lists of headers
        read |= notes.ninja.reads & before
    graph = graph._replace(steps=_joined(graph.steps, notes.steps))
    # An inner make minds no change of its variables. Made files are exempt, since a link with -flto starts one too.
    read |= notes.handed - graph.outputs
    return graph._replace(
        fixed=graph.fixed | {name for name in read if not name.startswith("/tmp/")},
        overwritten=graph.overwritten | overwritten,
    )


def _joined(old: Sequence[Step], new: Sequence[Step]) -> tuple[Step, ...]:
    """An old step goes only if it has run again, whatever it called its temporary files this time."""

    def lasting(step: Step) -> Step:
        return Step(*(frozenset(name for name in part if not name.startswith("/tmp/")) for part in step))

    again = {lasting(step) for step in new if any(map(in_tree, step.writes))}
    steps = dict.fromkeys((*(step for step in old if lasting(step) not in again), *new))
    read = {name for step in steps for name in step.reads}
    # One whose files no step reads, and no tree keeps, may still fail: it counts as one that writes nothing.
    has_effect = {step for step in steps if step.writes & read or any(map(in_tree, step.writes))}
    return tuple(dict.fromkeys(step if step in has_effect else step._replace(writes=frozenset()) for step in steps))


def refuse_skipped(stale: Stale, notes: Notes) -> None:
    """A step whose files the build deletes, such as a check, leaves nothing to remove that would make it run again."""
    written = notes.everything.writes
    for step in stale.steps:
        if not step.writes & written:
            names = (name for name in step.writes if not name.endswith(_HEADER_LISTS))
            _refuse(names, "{} depends on the edit, and the build did not make it again")


def is_the_edits_fault(notes: Notes, stale: Stale, edited: Set[str], missing: Set[str]) -> bool:
    """Whether a fresh build would fail too: a program rejected what the edit changed, and lacked nothing."""
    for read in notes.failures:
        if read & (edited | stale.files) and stale.steps:
            earlier = max(stale.steps, key=lambda step: len(step.reads & read))
            if not (earlier.reads - earlier.writes) & missing:
                return True
    return False
