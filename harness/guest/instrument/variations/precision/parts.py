"""The part that notes what could be changed, and the part that changes it."""

import functools

from ....module.binary import Instruction
from ....module.tables.grammar import Decoration, Op
from ....protocol.checks import Noted
from ....protocol.precision import CHECK, Note, Setting
from ...work import Part, Work
from .rules import RULES, Compute, Rule
from .spots import describe, identity, placed, spots


class Survey(Part):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        code = placed(work)
        counts = {str(change): count for change, rule in RULES.items() if (count := len(spots(rule(work), code)))}
        if counts:
            work.announce(Noted(check=CHECK, note=str(Note(module=identity(work), counts=counts))))


class Vary(Part):
    def __init__(self, work: Work, text: str) -> None:
        super().__init__(work)
        setting, module, code, last = Setting.read(text), identity(work), placed(work), []
        self._rules: dict[int, list[Rule]] = {}  # by the offset of an instruction
        for change, make_rule in RULES.items():
            some = setting.ranges.get((module, change))
            if not some and change not in setting.everywhere:
                continue
            chosen = spots(rule := make_rule(work), code)
            if some and (chosen := chosen[some.start : some.stop]):
                last.append(describe(work, change, chosen[-1], code))
            for each in (each for spot in chosen for each in spot):
                self._rules.setdefault(each.place.offset, []).append(rule)
        self.idle = not self._rules
        if last:
            work.announce(Noted(check=CHECK, note=str(Note(module=module, last=tuple(last)))))

    def before(self, instruction: Instruction) -> Instruction:
        """The last of the new instructions takes over the result, and with it the decorations."""
        if not (rules := self._rules.get(self.work.place.offset)):
            return instruction
        code, start = self.editor.code, len(self.editor.code)
        compute: Compute = self._plain
        for rule in reversed(rules):
            compute = functools.partial(rule.make, compute=compute)
        compute(instruction)
        last = code.pop()._replace(result=instruction.result)
        for each in code[start:]:
            if each.op == instruction.op and each.result:
                self._keep_exact(instruction.result, each.result)
        return last

    def _plain(self, instruction: Instruction) -> int:
        if instruction.op == Op.Store:
            self.editor.code.append(instruction)
            return 0
        return self.editor.compute(instruction.op, instruction.type, *instruction.operands)

    def _keep_exact(self, old: int, new: int) -> None:
        """A `precise` operation must not become one that the driver may rearrange."""
        marks = self.shapes.marks
        if (old, Decoration.NoContraction) in marks:
            self.editor.annotate(Op.Decorate, new, Decoration.NoContraction)
        if (mode := marks.get((old, Decoration.FPFastMathMode))) is not None:
            self.editor.annotate(Op.Decorate, new, Decoration.FPFastMathMode, mode)
