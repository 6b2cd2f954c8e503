"""New device memory is filled with one word, by which a shader knows that nothing has written what it read."""

import functools
import struct

from ..module.glsl import Glsl
from ..module.tables.grammar import Op
from ..protocol.checks import POISON
from .work import Work

_WIDENED = 0x7F800000 | (POISON & 0x3FF) << 13  # one half, as a float of 32 bits
_BYTES = tuple(byte / 255 for byte in POISON.to_bytes(4, "little"))
_AS_BYTES = (_BYTES, (*(((each + 0.055) / 1.055) ** 2.4 for each in _BYTES[:3]), _BYTES[3]))  # UNORM and SRGB
_NEAR = 1e-3  # a quarter of a byte's step; the drivers filter in fixed point
TEXEL_READS = frozenset(
    op for op in Op if op.name.startswith(("ImageRead", "ImageFetch", "ImageSample", "ImageGather"))
)


def poisoned_texel(work: Work, value: int) -> list[int]:
    """Only formats with components of 32 bits, with halves, or with four normalized bytes keep the pattern."""
    editor, type, found = work.editor, work.editor.definitions[value].type, poisoned(work, value)
    if work.shapes.float_bits(type) != 32 or not found:
        return found
    halves = _equal(work, value, len(found), _WIDENED)
    whole = [_is_near(work, value, each) for each in _AS_BYTES if len(found) == len(each)]
    either = functools.partial(editor.compute, Op.LogicalOr, editor.boolean)
    return [functools.reduce(either, (*both, *whole)) for both in zip(found, halves, strict=True)]


def poisoned_varying(work: Work, value: int) -> list[int]:
    """Interpolation keeps the payload of a NaN, and not always its sign."""
    type = work.editor.definitions[value].type
    if work.shapes.float_bits(type) == 32:
        return poisoned(work, work.editor.glsl(Glsl.FAbs, type, value))
    return poisoned(work, value) if work.shapes.scalar(type).operands[:1] == (32,) else []


def _is_near(work: Work, value: int, numbers: tuple[float, ...]) -> int:
    editor, type = work.editor, work.editor.definitions[value].type

    def constant(*each: float) -> int:
        words = struct.unpack("<4I", struct.pack("<4f", *each))
        single = work.shapes.scalar(type).result
        return editor.declare(
            Op.ConstantComposite, *(editor.declare(Op.Constant, w, type=single) for w in words), type=type
        )

    distance = editor.glsl(Glsl.FAbs, type, editor.compute(Op.FSub, type, value, constant(*numbers)))
    near = editor.compute(Op.FOrdLessThan, editor.vector(editor.boolean, 4), distance, constant(*[_NEAR] * 4))
    return editor.compute(Op.All, editor.boolean, near)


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
