"""The lines of a module that a change applies to. Every run numbers them alike."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....module.binary import Instruction
from ....module.places import Place
from ....module.tables.grammar import Op
from ....protocol.precision import Change, Spot
from ...undefined import variable_behind
from ...work import Work
from .rules import Rule


class Placed(NamedTuple):
    place: Place
    instruction: Instruction


def identity(work: Work) -> str:
    return hashlib.sha256(work.editor.module.to_bytes() + str(work.entry).encode()).hexdigest()[:10]


def placed(work: Work) -> list[Placed]:
    """The instructions that the entry point reaches."""
    blocks = (block for function in work.functions.values() for block in function.blocks)
    return [
        Placed(work.places[at], each) for block in blocks for at, each in enumerate(block.instructions, block.start)
    ]


def spots(rule: Rule, code: Sequence[Placed]) -> list[list[Placed]]:
    """For each spot, the instructions that the rule applies to."""
    found: dict[tuple[str, int], list[Placed]] = {}
    for each in code:
        if rule.applies(each.instruction):
            found.setdefault((each.place.file or "", each.place.line or each.place.offset), []).append(each)
    return [found[key] for key in sorted(found)]


def describe(work: Work, change: Change, spot: Sequence[Placed], code: Sequence[Placed]) -> Spot:
    place = spot[-1].place
    return Spot(
        change=change,
        file=place.file,
        line=place.line,
        function=place.function,
        instruction=place.instruction,
        variable=next(filter(None, _variables(work, spot, code)), None),
    )


def _variables(work: Work, spot: Sequence[Placed], code: Sequence[Placed]) -> Iterator[str | None]:
    """The one that the line assigns to, or else one that it reads."""
    last = spot[-1].place
    line = [each for each in code if each.place[:2] == last[:2]] if last.line else list(spot)
    stores = (each.instruction for each in line if each.instruction.op == Op.Store and each.place.offset >= last.offset)
    names = (work.pointers.name(work.pointers[store.operands[0]]) for store in stores)
    yield from (name for name in names if name != "param")  # glslang's copy of an argument
    yield from (variable_behind(work, each.instruction.result) for each in line if each.instruction.op == Op.Load)
