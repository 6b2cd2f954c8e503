"""Whether a block's offsets need a feature. No capability says so: Vulkan has rules for them in three strengths."""

from harness.guest.module.interface import Array, Block, Interface, Scalar, Type


def layout_features(interface: Interface) -> set[str]:
    uniform = [each.block for each in interface.bindings if each.descriptor == "UNIFORM_BUFFER"]
    blocks = [interface.push, *interface.pointees.values(), *(each.block for each in interface.bindings)]
    if not all(_keeps_rules(block, 1) for block in blocks):
        return {"scalarBlockLayout"}
    return set() if all(_keeps_rules(block, 16) for block in uniform) else {"uniformBufferStandardLayout"}


def _alignment(kind: Type, least: int) -> int:
    """`least` is that of arrays and structures."""
    if isinstance(kind, Scalar):
        return kind.size
    if isinstance(kind, Block):
        return max([least, *(_alignment(member.type, least) for member in kind.members)])
    if kind.vector:  # a column of a row-major matrix has gaps, and it is the rows that are aligned
        return kind.element.size * (1 if kind.stride != kind.element.size else 2 if kind.count == 2 else 4)
    return max(least, _alignment(kind.element, least))


def _keeps_rules(kind: Type, least: int) -> bool:
    if isinstance(kind, Scalar):
        return True
    if isinstance(kind, Array):
        if kind.vector:
            return True
        if isinstance(column := kind.element, Array) and column.vector and column.stride != column.element.size:
            return _keeps_rules(Array(Array(column.element, kind.count, kind.stride, True), 1, column.stride), least)
        return kind.stride % _alignment(kind, least) == 0 and _keeps_rules(kind.element, least)
    free = 0
    for member in sorted(kind.members, key=lambda each: each.offset):
        start, size, alignment = member.offset, member.type.size, _alignment(member.type, least)
        if isinstance(member.type, Array) and member.type.vector:
            fits = start % 16 + size <= 16 or (size > 16 and start % 16 == 0)
            alignment = 1
        else:
            fits = start % alignment == 0
        if start < free or not fits or not _keeps_rules(member.type, least):
            return False
        free = -(-(start + size) // alignment) * alignment
    return True
