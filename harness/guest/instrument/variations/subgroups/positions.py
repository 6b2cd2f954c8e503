"""Numbers the places at which a workgroup meets, in the order in which an invocation passes them.

The numbers are those that the places would have if each function stood where it is called. A loop that holds such a
place gets one more at its end, so that all finish one turn before any starts the next.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ....module.binary import Instruction
from ....module.flow import Block, Function
from ....module.tables.grammar import Op
from ...work import Work


class Position(NamedTuple):
    """Both count from where the function starts."""

    number: int  # for a call, what its function's numbers count from
    before_loop: int | None = None  # for the end of a loop, the last number before the loop


class Positions:
    def __init__(self, work: Work, meets: Callable[[Instruction], bool]) -> None:
        self._work, self._meets = work, meets
        self._counts: dict[int, int] = {}
        self.at: dict[int, Position] = {}  # by the offset of the instruction
        self._count(work.entry)

    def _count(self, id: int) -> int:
        if id in self._counts:
            return self._counts[id]
        definitions, count, entered = self._work.editor.definitions, 0, dict[int, int]()
        for block in _in_order(self._work.functions[id], definitions):
            entered[block.label] = count
            for at, each in enumerate(block.instructions, block.start):
                offset = self._work.places[at].offset
                if self._meets(each):
                    count += 1
                    self.at[offset] = Position(count)
                elif each.op == Op.FunctionCall and (inside := self._count(each.operands[0])):
                    self.at[offset] = Position(count)
                    count += inside
            for header in block.successors(definitions):
                if entered.get(header, count) < count:
                    count += 1
                    self.at[offset] = Position(count, entered[header])
        self._counts[id] = count
        return count


def _in_order(function: Function, definitions: Mapping[int, Instruction]) -> list[Block]:
    """Each construct's blocks come before its merge block, and a loop's body before its continue target."""
    blocks = {block.label: block for block in function.blocks}

    def later(block: Block) -> list[int]:
        """The last of these is visited first, and so comes last."""
        ends = [each for each in block.instructions if each.op in (Op.SelectionMerge, Op.LoopMerge)]
        merges = ends[0].operands[: 1 + (ends[0].op == Op.LoopMerge)] if ends else ()
        ways = block.successors(definitions)
        if block.instructions[-1].op == Op.Switch:
            ways = tuple(sorted(ways, key=lambda label: blocks[label].start))
        return [*ways, *reversed(merges)]

    first = function.blocks[0]
    seen, path, finished = {first.label}, [(first, later(first))], []
    while path:
        left = path[-1][1]
        if not left:
            finished.append(path.pop()[0])
        elif (label := left.pop()) not in seen:
            seen.add(label)
            path.append((blocks[label], later(blocks[label])))
    return finished[::-1]
