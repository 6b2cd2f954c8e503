"""Which bytes of its memory a pointer stands for."""

from collections.abc import Iterator
from typing import NamedTuple

from ..module.tables.grammar import Decoration, Op
from .pointers import ARRAYS, Pointer
from .work import Work

_MOST_PIECES = 16


class Computed(NamedTuple):
    id: int


Amount = int | Computed  # known now, or only when the shader runs


class Matrices(NamedTuple):
    """How the matrices in a member of a block lie."""

    stride: int = 0
    row_major: bool = False


class Piece(NamedTuple):
    start: int
    size: int


class Extent(NamedTuple):
    offset: Amount
    pieces: list[Piece]  # from that offset; several where the value has gaps
    open_index: int | None  # the index into an array of open length, as a `uint`
    base: int  # where that array starts
    stride: int


class Offsets:
    """Shared variables seldom have a layout of their own, and are then taken to have no gaps."""

    def __init__(self, work: Work) -> None:
        self._work, self._editor, self._shapes = work, work.editor, work.shapes

    def id(self, amount: Amount) -> int:
        return amount.id if isinstance(amount, Computed) else self._editor.number(amount)

    def add(self, a: Amount, b: Amount) -> Amount:
        if isinstance(a, int) and isinstance(b, int):
            return a + b
        return b if a == 0 else a if b == 0 else self._compute(Op.IAdd, a, b)

    def extent(self, pointer: Pointer) -> Extent:
        offset: Amount = 0
        matrices, open_index, base, open_stride = Matrices(), None, 0, 0
        for container, index, member in pointer.steps[bool(pointer.descriptor) :]:
            if member is not None:
                matrices = self._matrices(container.result, member)
                offset = self.add(offset, self._member_offset(container.result, member))
                continue
            stride, amount = self._stride(container.result, matrices), self._amount(index)
            if container.op == Op.TypeRuntimeArray and isinstance(offset, int) and isinstance(stride, int):
                open_index, base, open_stride = self.id(amount), offset, stride
            offset = self.add(offset, self._multiply(amount, stride))
        return Extent(offset, self._pieces(pointer.type, matrices), open_index, base, open_stride)

    def pieces(self, pointer: Pointer) -> list[Piece]:
        members = [self._matrices(each.result, member) for each, _, member in pointer.steps if member is not None]
        return self._pieces(pointer.type, members[-1] if members else Matrices())

    def _pieces(self, type: int, matrices: Matrices) -> list[Piece]:
        joined: list[Piece] = []
        for start, size in sorted(self._scalars(type, 0, matrices)):
            if joined and joined[-1].start + joined[-1].size == start:
                joined[-1] = Piece(joined[-1].start, joined[-1].size + size)
            else:
                joined.append(Piece(start, size))
        return [Piece(0, sum(joined[-1]))] if len(joined) > _MOST_PIECES else joined

    def _scalars(self, type: int, start: int, matrices: Matrices) -> Iterator[Piece]:
        """Of an array whose length can be specialized, only the first element is sure to exist."""
        kind, parts = self._shapes.definitions[type], self._shapes.parts(type)
        if parts is None and kind.op not in ARRAYS:
            yield Piece(start, self._scalar_size(type))
            return
        for number, part in enumerate(parts or kind.operands[:1]):
            if kind.op == Op.TypeStruct:
                offset, inner = self._member_offset(type, number), self._matrices(type, number)
            else:
                offset, inner = self._multiply(number, self._stride(type, matrices)), matrices
            if isinstance(offset, int):
                yield from self._scalars(part, start + offset, inner)

    def _scalar_size(self, type: int) -> int:
        kind = self._shapes.definitions[type]
        return kind.operands[0] // 8 if kind.op in (Op.TypeInt, Op.TypeFloat) else 4 if kind.op == Op.TypeBool else 8

    def _size(self, type: int) -> Amount:
        op, operands, *_ = self._shapes.definitions[type]
        if op == Op.TypeStruct:
            return self._member_offset(type, len(operands))
        if op in (Op.TypeVector, Op.TypeMatrix, Op.TypeArray):
            count = self._amount(operands[1]) if op == Op.TypeArray else operands[1]
            return self._multiply(count, self._stride(type, Matrices()))
        return self._scalar_size(type)

    def _stride(self, type: int, matrices: Matrices) -> Amount:
        op, operands, *_ = self._shapes.definitions[type]
        if op in ARRAYS:
            return self._shapes.marks.get((type, Decoration.ArrayStride)) or self._size(operands[0])
        if matrices.stride and (op == Op.TypeVector) == matrices.row_major:
            return matrices.stride
        return self._size(self._shapes.scalar(type).result if matrices.row_major else operands[0])

    def _member_offset(self, type: int, member: int) -> Amount:
        if (type, member, Decoration.Offset) in self._shapes.member_marks:
            return self._shapes.member_marks[type, member, Decoration.Offset]
        if member == 0:
            return 0
        earlier = self._shapes.definitions[type].operands[member - 1]
        return self.add(self._member_offset(type, member - 1), self._size(earlier))

    def _matrices(self, type: int, member: int) -> Matrices:
        marks = self._shapes.member_marks
        stride = marks.get((type, member, Decoration.MatrixStride), 0)
        return Matrices(stride, bool(stride) and (type, member, Decoration.RowMajor) in marks)

    def _amount(self, value: int) -> Amount:
        literal = self._shapes.literal(value)
        return Computed(self._work.as_uint(value)) if literal is None else literal

    def _multiply(self, a: Amount, b: Amount) -> Amount:
        if isinstance(a, int) and isinstance(b, int):
            return a * b
        return 0 if a == 0 else self._compute(Op.IMul, a, b)

    def _compute(self, op: Op, a: Amount, b: Amount) -> Computed:
        return Computed(self._editor.compute(op, self._editor.uint, self.id(a), self.id(b)))
