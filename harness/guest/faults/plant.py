"""All the faults that a module can be given, and the module with one of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..module.binary import Module
from ..module.editor import Editor
from ..module.places import places_of
from ..module.tables.grammar import Op
from ..protocol.checks import Fault
from .kinds import Change, Changes
from .live import live_places


class Spot(NamedTuple):
    at: int  # in `module.functions`
    fault: Fault
    change: Change


def spots_of(module: Module) -> Iterator[Spot]:
    """An expression that stands several times on one line, as a macro's argument does, has each fault in all places."""
    changes, places = Changes(module), places_of(module)
    earlier: dict[object, dict[object, int]] = defaultdict(dict)
    for at in sorted(live_places(module)):
        file, line, function, *_ = places[at]
        own = list(changes.of(module.functions[at]))
        whole = changes.wording.whole(module.functions[at]) if own and line else None
        for change in own:
            alike = (file, line, function, change.kind, change.text)
            occurrence = earlier[alike].setdefault(whole or at, len(earlier[alike]))
            yield Spot(at, Fault(*alike, occurrence), change)


def planted(module: Module, spots: Iterable[Spot]) -> Module:
    editor, code, done = Editor(module), module.functions, 0
    for spot in {spot.at: spot for spot in spots}.values():
        # A merge instruction must stay right before its branch.
        start = spot.at - (code[spot.at - 1].op in (Op.SelectionMerge, Op.LoopMerge))
        editor.code += code[done:start]
        faulty = spot.change.make(editor)
        editor.code += (*code[start : spot.at], *[faulty] * (faulty.op != Op.Nop))
        done = spot.at + 1
    editor.code += code[done:]
    return editor.finish()
