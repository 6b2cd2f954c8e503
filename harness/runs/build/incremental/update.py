"""Removes from a kept tree all that an edit has made stale, builds, and checks that all of it was made again."""

import os
from collections.abc import Callable, Set
from pathlib import Path

from harness.phases.scripts import ScriptFailed
from harness.runs.build.incremental.graph import Graph, after_build, is_the_edits_fault, refuse_skipped, stale_after
from harness.runs.build.incremental.notes import Afresh, Notes, shown
from harness.runs.build.incremental.symbols import links_alike, symbols_of
from harness.store.files import walk

Stamps = dict[str, tuple[int, int]]


def stamps_of(work: Path) -> Stamps:
    """The size and time of each regular file. No link lies on the way to one of them."""
    found = ((name, entry.stat()) for name, entry in walk(work) if entry.is_file(follow_symlinks=False))
    return {name: (status.st_size, status.st_mtime_ns) for name, status in found}


def changed_since(before: Stamps, after: Stamps) -> set[str]:
    return {name for name, stamp in after.items() if before.get(name) != stamp}


def update(work: Path, graph: Graph, edited: Set[str], build: Callable[[], None], notes: Callable[[], Notes]) -> Graph:
    """The edited files are in place. `notes` gives those of the latest `build`."""
    relinked, before = set[str](), stamps_of(work)
    while True:
        stale = stale_after(graph, edited, relinked)
        removed = stale.files & before.keys()
        linked = {name for step in stale.graph.steps for name in step.links}
        symbols = {name: symbols_of(work / name) for name in linked & removed}
        for name in removed:
            os.unlink(work / name)
            del before[name]
        try:
            build()
        except ScriptFailed:
            if is_the_edits_fault(notes(), stale, edited, removed - stamps_of(work).keys()):
                raise
            raise Afresh("the kept tree failed to build, and perhaps not because of the edit") from None
        after = stamps_of(work)
        if lost := removed - after.keys():
            raise Afresh(f"{shown(min(lost))} depends on the edit, and the build did not make it again")
        refuse_skipped(stale, notes())
        graph = after_build(stale.graph, notes(), before.keys(), changed_since(before, after), updating=True)
        # A build may spare the links against a shared library. That is right for as long as its symbols serve.
        spared = {name for step in set(graph.steps).difference(notes().steps) for name in step.links} & symbols.keys()
        relinked = {name for name in spared if not links_alike(symbols[name], symbols_of(work / name))}
        if not relinked:
            return graph
        edited, before = frozenset(), after
