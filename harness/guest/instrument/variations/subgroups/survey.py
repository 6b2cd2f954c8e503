"""In the first run: notes the lines that depend on subgroups."""

from collections import defaultdict
from typing import get_args

from ....module.binary import Instruction
from ....module.places import Place
from ....module.tables.grammar import Op
from ....protocol.checks import Noted
from ....protocol.subgroups import CHECK, Role, Suspect, write_note
from ...work import Part, Work
from .uses import OLDER, POINTER_MAKERS, Uses, key_of

_MOST_SUSPECTS = 12
_READERS = (Op.Load, Op.CompositeExtract, *POINTER_MAKERS)


def has_matrices(work: Work) -> bool:
    return any(each.op == Op.TypeCooperativeMatrixKHR for each in work.editor.declarations)


class Survey(Part):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._uses = Uses(work)
        self._suspects: list[Suspect] = []
        self._ballots: dict[int, int] = {}  # for a ballot, and each value or variable that holds it, the ballot
        self._words: dict[int, dict[int | None, Place]] = defaultdict(dict)  # where each word of it is taken out

    def before(self, instruction: Instruction) -> Instruction:
        if described := self._uses.describe(instruction):
            self._suspect(self.work.place, *described)
        self._follow_ballot(instruction)
        return instruction

    def _follow_ballot(self, instruction: Instruction) -> None:
        op, operands, _, result = instruction
        if OLDER.get(op, op) == Op.GroupNonUniformBallot:
            self._ballots[result] = result
        elif op == Op.Store and operands[1] in self._ballots:
            self._ballots[operands[0]] = self._ballots[operands[1]]
        elif op in _READERS and (ballot := self._ballots.get(operands[0])):
            if op in (Op.Load, Op.CopyObject):
                self._ballots[result] = ballot
            elif operands[1:]:
                word = operands[1] if op == Op.CompositeExtract else self.shapes.literal(operands[1])
                self._words[ballot].setdefault(word, self.work.place)

    def _suspect(self, place: Place, role: Role, what: str) -> None:
        file, line, function, *_ = place
        self._suspects.append(
            Suspect(
                key=key_of(place),
                role=role,
                what=what,
                file=file,
                line=line,
                function=function,
                instruction=place.instruction,
            )
        )

    def finish(self) -> None:
        for words in self._words.values():
            if {*words} == {0}:
                self._suspect(words[0], "first word", "a ballot")
        lines: dict[str, Suspect] = {}
        for suspect in sorted(self._suspects, key=lambda each: get_args(Role).index(each.role)):
            lines.setdefault(suspect.key, suspect)
        if lines or has_matrices(self.work):
            self.work.announce(Noted(check=CHECK, note=write_note([*lines.values()][:_MOST_SUSPECTS])))
