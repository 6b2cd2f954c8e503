"""The tree of an edited port's last build, as the build phase left it, and all that is known of its making.

It is an entry of the cache like any other: it is copied before use, so no run that fails or is killed can spoil it.
"""

import json
import os
import stat
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.phases.context import WORK
from harness.recipe.port import Port
from harness.runs.build.incremental.graph import Graph
from harness.runs.build.incremental.notes import Step
from harness.store.cache import Cache
from harness.store.files import copy_tree, digest, file_digest, walk
from harness.store.inputs import Input

KIND = "kept-trees"
_FORMAT, _FACTS = 1, "facts.json"

Listing = dict[str, tuple[int, str]]  # each name's mode, and its hash or the target of its link


class Making(NamedTuple):
    run: str
    inputs: tuple[Input, ...]  # those that must stay as they are
    source: Listing  # the tree before it was configured
    modules: Listing
    graph: Graph
    unfit: str = ""  # why such a build cannot be brought up to date; then no tree is kept


class _Stored(msgspec.Struct):
    """A name is given once, and then by its number."""

    format: int
    run: str
    inputs: tuple[Input, ...]
    source: Listing
    modules: Listing
    unfit: str
    names: list[str]
    steps: list[tuple[list[int], list[int], list[int]]]
    sets: tuple[list[str], list[str], list[str]]


def listing_of(folder: Path) -> Listing:
    listing = {}
    for name, entry in walk(folder):
        mode = entry.stat(follow_symlinks=False).st_mode
        content = file_digest(entry.path) if stat.S_ISREG(mode) else os.readlink(entry) if stat.S_ISLNK(mode) else ""
        listing[name] = mode, content
    return listing


def _key(port: Port) -> str:
    """A run with checks turns an option on, so each set of options has a tree."""
    return digest([_FORMAT, port.slug, ascii(port.checkout), port.options])


def find_kept(cache: Cache, port: Port) -> tuple[Making, Path] | None:
    """With the entry's folder, which the caller must release."""
    if (folder := cache.find(KIND, _key(port))) is None:
        return None
    # Python's own JSON, since it can hold a name that is not UTF-8.
    stored = msgspec.convert(json.loads((folder / _FACTS).read_bytes()), _Stored)
    steps = tuple(Step(*(frozenset(stored.names[at] for at in part) for part in step)) for step in stored.steps)
    graph = Graph(steps, *map(frozenset, stored.sets))
    return Making(stored.run, stored.inputs, stored.source, stored.modules, graph, stored.unfit), folder


def keep(cache: Cache, port: Port, making: Making, work: Path) -> None:
    numbers: dict[str, int] = {}
    graph = making.graph
    steps = [[[numbers.setdefault(name, len(numbers)) for name in part] for part in step] for step in graph.steps]
    facts = making._asdict() | {"format": _FORMAT, "inputs": msgspec.to_builtins(making.inputs), "steps": steps}
    facts |= {"names": list(numbers), "sets": [sorted(part) for part in graph[1:]]}
    del facts["graph"]
    with cache.scratch() as folder:
        if not making.unfit:
            copy_tree(work, folder / WORK)
        (folder / _FACTS).write_text(json.dumps(facts), encoding="ascii")
        cache.claims.release(cache.put(KIND, _key(port), folder).name)
