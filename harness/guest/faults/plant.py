"""All the faults that a module can be given, and the module with one of them."""

from collections import Counter
from collections.abc import Iterator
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
    changes, places, earlier = Changes(module), places_of(module), Counter[object]()
    for at in sorted(live_places(module)):
        file, line, function, *_ = places[at]
        for change in changes.of(module.functions[at]):
            alike = (file, line, function, change.kind, change.text)
            yield Spot(at, Fault(*alike, earlier[alike]), change)
            earlier[alike] += 1


def planted(module: Module, spot: Spot) -> Module:
    editor, code = Editor(module), module.functions
    # A merge instruction must stay right before its branch.
    start = spot.at - (code[spot.at - 1].op in (Op.SelectionMerge, Op.LoopMerge))
    editor.code += code[:start]
    faulty = spot.change.make(editor)
    editor.code += (*code[start : spot.at], *[faulty] * (faulty.op != Op.Nop), *code[spot.at + 1 :])
    return editor.finish()
