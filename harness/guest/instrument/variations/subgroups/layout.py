"""Subgroups of another size than the driver's: their built-ins, and the operations that need no other invocation."""

from collections.abc import Sequence
from functools import reduce

from ....module.glsl import Glsl
from ....module.tables.grammar import BuiltIn, Op
from .words import Words

REDUCE, INCLUSIVE, EXCLUSIVE, CLUSTERED = range(4)


class Layout:
    """Each run of `filled` invocations makes up the first lanes of one subgroup. All results are ids."""

    def __init__(self, words: Words, size: int, filled: int) -> None:
        self._words, self._editor, self.size, self._filled = words, words.editor, size, filled

    def filled(self) -> int:
        """From SPIR-V 1.6 on, subgroups are full if they divide the workgroup's width, which may be specialized."""
        words, number = self._words, self._editor.number
        if self._filled == self.size or self._editor.module.version < (1, 6) or not words.work.compute:
            return number(self._filled)
        rest = words.of(Op.UMod, words.work.local_size()[0], number(self.size))
        return words.choose(words.test(Op.IEqual, rest, number(0)), number(self.size), number(self._filled))

    def lane(self) -> int:
        return self._words.of(Op.UMod, self._words.index(), self.filled())

    def builtin(self, name: int) -> int:
        words, size = self._words, self._editor.number(self.size)
        match name:
            case BuiltIn.SubgroupSize:
                return size
            case BuiltIn.NumSubgroups:
                return words.rounded_up(words.invocations(), self.filled())
            case BuiltIn.SubgroupId:
                return words.of(Op.UDiv, words.index(), self.filled())
            case BuiltIn.SubgroupLocalInvocationId:
                return self.lane()
            case BuiltIn.SubgroupLtMask:
                return words.bits_below(self.lane())
            case BuiltIn.SubgroupLeMask:
                return words.bits_below(words.of(Op.IAdd, self.lane(), self._editor.number(1)))
            case BuiltIn.SubgroupEqMask:
                return words.of(Op.BitwiseXor, *map(self.builtin, (BuiltIn.SubgroupLtMask, BuiltIn.SubgroupLeMask)))
        rest = BuiltIn.SubgroupLtMask if name == BuiltIn.SubgroupGeMask else BuiltIn.SubgroupLeMask
        return words.of(Op.BitwiseXor, words.bits_below(size), self.builtin(rest))

    def on_ballot(self, op: int, operands: Sequence[int]) -> int:
        """`operands` are those after the scope."""
        words, editor, number = self._words, self._editor, self._editor.number
        if op == Op.GroupNonUniformInverseBallot:
            return self._bit(operands[0], self.lane())
        if op == Op.GroupNonUniformBallotBitExtract:
            return self._bit(operands[0], words.work.as_uint(operands[1]))
        scan = operands[0] if op == Op.GroupNonUniformBallotBitCount else REDUCE
        if scan == REDUCE:
            mask = words.bits_below(number(self.size))
        else:
            mask = self.builtin(BuiltIn.SubgroupLeMask if scan == INCLUSIVE else BuiltIn.SubgroupLtMask)
        bits = words.of(Op.BitwiseAnd, mask, operands[-1])
        if op == Op.GroupNonUniformBallotBitCount:
            return reduce(lambda a, b: words.of(Op.IAdd, a, b), words.split(words.of(Op.BitCount, bits)))
        lowest, found = op == Op.GroupNonUniformBallotFindLSB, number(-1)
        for at, word in [*enumerate(words.split(bits))][:: -1 if lowest else 1]:
            within = editor.glsl(Glsl.FindILsb if lowest else Glsl.FindUMsb, editor.uint, word)
            some = words.test(Op.INotEqual, word, number(0))
            found = words.choose(some, words.of(Op.IAdd, within, number(32 * at)), found)
        return found

    def _bit(self, ballot: int, index: int) -> int:
        words, editor, number = self._words, self._editor, self._editor.number
        at = words.of(Op.UMod, words.of(Op.UDiv, index, number(32)), number(4))
        word = editor.compute(Op.VectorExtractDynamic, editor.uint, ballot, at)
        shifted = words.of(Op.ShiftRightLogical, word, words.of(Op.UMod, index, number(32)))
        return words.test(Op.INotEqual, words.of(Op.BitwiseAnd, shifted, number(1)), number(0))
