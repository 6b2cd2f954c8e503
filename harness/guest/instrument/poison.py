"""New device memory is filled with one word, by which a shader knows that nothing has written what it read."""

from ..module.tables.grammar import Op
from ..protocol.checks import POISON
from .work import Work

_WIDENED = 0x7F800000 | (POISON & 0x3FF) << 13  # one half, as a float of 32 bits
TEXEL_READS = frozenset(
    op for op in Op if op.name.startswith(("ImageRead", "ImageFetch", "ImageSample", "ImageGather"))
)


def poisoned_texel(work: Work, value: int) -> list[int]:
    """Only formats with components of 32 bits, or with halves, keep the pattern."""
    editor, type, found = work.editor, work.editor.definitions[value].type, poisoned(work, value)
    if work.shapes.float_bits(type) != 32 or not found:
        return found
    halves = _equal(work, value, len(found), _WIDENED)
    return [editor.compute(Op.LogicalOr, editor.boolean, *either) for either in zip(found, halves, strict=True)]


def poisoned(work: Work, value: int) -> list[int]:
    """For each component of a scalar or a vector, the id of a boolean. Empty where the value has too few bits to tell.

    Every pattern of a narrow integer is a usual value, so those count only as whole words.
    """
    editor, shapes = work.editor, work.shapes
    type = editor.definitions[value].type
    lanes, scalar = shapes.lanes(type), shapes.scalar(type)
    if not lanes or scalar.op == Op.TypeBool:
        return []
    bits, uint = scalar.operands[0], editor.uint
    if bits == 16 and shapes.float_bits(type):
        # A module that may only store halves cannot cast them, but widening keeps the payload of a NaN.
        wide = editor.compute(Op.FConvert, editor.vector(editor.declare(Op.TypeFloat, 32), lanes), value)
        return _equal(work, wide, lanes, _WIDENED)
    if bits == 32:
        return _equal(work, value, lanes, POISON)
    if bits == 64:
        parts = [editor.compute(Op.CompositeExtract, scalar.result, value, at) for at in range(lanes * (lanes > 1))]
        halves = [_equal(work, part, 2, POISON) for part in parts or [value]]
        return [editor.compute(Op.LogicalAnd, editor.boolean, *both) for both in halves]
    if scalar.op != Op.TypeInt or lanes * bits % 32:
        return []
    widened = editor.compute(Op.UConvert, editor.vector(uint, lanes), value)
    pattern = (editor.number(POISON >> at * bits % 32 & (1 << bits) - 1) for at in range(lanes))
    same = editor.declare(Op.ConstantComposite, *pattern, type=editor.vector(uint, lanes))
    each = editor.compute(Op.IEqual, editor.vector(editor.boolean, lanes), widened, same)
    return [editor.compute(Op.All, editor.boolean, each)] * lanes


def _equal(work: Work, value: int, words: int, pattern: int) -> list[int]:
    editor = work.editor
    type = editor.vector(editor.uint, words)
    bits = value if editor.definitions[value].type == type else editor.compute(Op.Bitcast, type, value)
    same = editor.compute(
        Op.IEqual, editor.vector(editor.boolean, words), bits, editor.splat(editor.number(pattern), words)
    )
    return (
        [editor.compute(Op.CompositeExtract, editor.boolean, same, at) for at in range(words)] if words > 1 else [same]
    )
