"""Line coverage: a mark for each block and for each way out of a branch, set in words of the invocation's own."""

import functools
from collections import defaultdict

from ..module.binary import Instruction
from ..module.flow import Block
from ..module.tables.grammar import Op, StorageClass
from ..protocol.checks import Branch, Line, Marks
from .runtime import Record
from .sites import Kind, Site
from .work import Part, Work

# These do nothing by themselves, and compilers put them on the line of a closing brace or of a loop's head.
_IDLE = frozenset((Op.Line, Op.NoLine, Op.Branch, Op.Variable, Op.Phi, Op.Unreachable, Op.SelectionMerge, Op.LoopMerge))


class Lines(Part):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._count = 0
        self._words: list[int] = []
        self._lines: dict[tuple[str, int], list[int]] = defaultdict(list)
        self._branches: list[Branch] = []

    @property
    def marks(self) -> Marks:
        lines = tuple(Line(file, line, tuple(marks)) for (file, line), marks in self._lines.items())
        return Marks(lines, tuple(self._branches))

    def enter_block(self, block: Block) -> None:
        places = self.work.places[block.start : block.start + len(block.instructions)]
        # A jump is a statement of its own, such as `break`, if its block holds just that on a line of its own.
        alone = [each.op for each in block.instructions] == [Op.Line, Op.Branch]
        lines = {
            (place.file, place.line): None
            for each, place in zip(block.instructions, places, strict=True)
            if place.file and place.line and (alone or self._does_work(each))
        }
        if lines:
            mark = self.mark(None)
            for line in lines:
                self._lines[line].append(mark)

    def _does_work(self, instruction: Instruction) -> bool:
        if instruction.op == Op.ExtInst:
            return self.shapes.glsl(instruction) is not None
        return instruction.op not in _IDLE

    def before(self, instruction: Instruction) -> Instruction:
        file, line, *_ = self.work.place
        if instruction.op in (Op.BranchConditional, Op.Switch) and file and line:
            self._branches.append(Branch(file, line, tuple(map(self.mark, self._ways(instruction)))))
        return instruction

    def _ways(self, branch: Instruction) -> list[int]:
        """The condition under which it goes to each of its targets."""
        editor, boolean, value = self.editor, self.editor.boolean, branch.operands[0]
        if branch.op == Op.BranchConditional:
            return [value, editor.compute(Op.LogicalNot, boolean, value)]
        type = self.shapes.type_of(value)
        step, either = 3 if type.operands[0] > 32 else 2, functools.partial(editor.compute, Op.LogicalOr, boolean)
        tests: dict[int, list[int]] = defaultdict(list)
        for at in range(2, len(branch.operands), step):
            *words, target = branch.operands[at : at + step]
            case = editor.declare(Op.Constant, *words, type=type.result)
            tests[target].append(editor.compute(Op.IEqual, boolean, value, case))
        ways = [functools.reduce(either, each) for target, each in tests.items() if target != branch.operands[1]]
        return [*ways, editor.compute(Op.LogicalNot, boolean, functools.reduce(either, ways))] if ways else []

    def mark(self, condition: int | None) -> int:
        """The number of a new mark, which is set here if the condition holds."""
        editor, mark = self.editor, self._count
        self._count += 1
        if mark % 64 == 0:
            self._words += (editor.variable(StorageClass.Private, editor.uint) for _ in range(2))
            self.work.runtime.at_end(functools.partial(self._record, mark))
        bit, word = editor.number(1 << mark % 32), self._words[mark // 32]
        if condition:
            bit = editor.compute(Op.Select, editor.uint, condition, bit, editor.number(0))
        editor.emit(Op.Store, word, editor.compute(Op.BitwiseOr, editor.uint, editor.load(word), bit))
        return mark

    def _record(self, first: int) -> Record:
        site = self.work.sites.add(Site(kind=Kind.MARKS, base=first))
        low, high = map(self.editor.load, self._words[first // 32 : first // 32 + 2])
        return self.editor.number(site), low, high
