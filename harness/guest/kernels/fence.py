"""Rewrites a module so that an index out of bounds lands in a guard zone.

Left alone, lavapipe drops such a write and reads 0, and SwiftShader reaches whatever memory lies there.
"""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..vk.spirv import HEADER_WORDS, Op, encode, instructions, to_words

_BOUND = 3  # the header's word that holds the first unused id


@dataclass(frozen=True)
class Fence:
    """For the array of open length that ends a block. All but `member` count its elements."""

    member: int
    length: int
    far: int  # every index from this one on becomes it
    before: int  # and every negative index becomes this one


def asks_lengths(code: bytes) -> bool:
    """Whether it uses GLSL's length(), to which a bound guard zone would look like data."""
    return any(op == Op.ArrayLength for op, _ in instructions(to_words(code)))


def fenced(code: bytes, fences: Mapping[int, Fence]) -> bytes | None:
    """`fences` is keyed by the buffer's variable. Each length() becomes a constant; None if one cannot."""
    words = to_words(code)
    editor = _Editor(words[_BOUND])
    for op, operands in instructions(words):
        if op == Op.ArrayLength and operands[2] not in fences:
            return None
        editor.add(op, list(operands), fences)
    words[_BOUND] = editor.bound
    return (words[:HEADER_WORDS] + array("I", editor.declarations + editor.functions)).tobytes()


class _Editor:
    def __init__(self, bound: int) -> None:
        self.bound = bound
        self.declarations: list[int] = []
        self.functions: list[int] = []
        self._boolean = 0
        self._integer_types: set[int] = set()  # those of 32 bits
        self._type_of: dict[int, int] = {}  # of the values that have such a type
        self._constants: dict[int, int] = {}

    def add(self, op: int, operands: list[int], fences: Mapping[int, Fence]) -> None:
        self._note(op, operands)
        if op == Op.ArrayLength:
            length = self._constant(operands[0], fences[operands[2]].length)
            op, operands = Op.CopyObject, [*operands[:2], length]
        elif op in (Op.AccessChain, Op.InBoundsAccessChain) and len(operands) > 4:
            fence, (member, index) = fences.get(operands[2]), operands[3:5]
            if fence and self._constants.get(member) == fence.member and index in self._type_of:
                operands[4] = self._diverted(index, fence)
        (self.functions if self.functions or op == Op.Function else self.declarations).extend(encode(op, *operands))

    def _note(self, op: int, operands: Sequence[int]) -> None:
        if op == Op.TypeBool:
            self._boolean = operands[0]
        elif op == Op.TypeInt and operands[1] == 32:
            self._integer_types.add(operands[0])
        elif len(operands) > 1 and operands[0] in self._integer_types:  # after its declaration, only as a result's type
            self._type_of[operands[1]] = operands[0]
            if op == Op.Constant:
                self._constants[operands[1]] = operands[2]

    def _diverted(self, index: int, fence: Fence) -> int:
        if not self._boolean:
            self._boolean = self._new_id()
            self.declarations += encode(Op.TypeBool, self._boolean)
        kind = self._type_of[index]
        zero, far, before = (self._constant(kind, value) for value in (0, fence.far, fence.before))
        outside = self._value(Op.Select, kind, self._value(Op.SLessThan, self._boolean, index, zero), before, far)
        return self._value(Op.Select, kind, self._value(Op.ULessThan, self._boolean, index, far), index, outside)

    def _constant(self, kind: int, value: int) -> int:
        self.declarations += encode(Op.Constant, kind, name := self._new_id(), value)
        return name

    def _value(self, op: int, kind: int, *operands: int) -> int:
        self.functions += encode(op, kind, name := self._new_id(), *operands)
        return name

    def _new_id(self) -> int:
        self.bound += 1
        return self.bound - 1
