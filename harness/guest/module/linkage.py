"""What an entry point takes from the stages before it and hands to those after it, exactly enough to write them."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .binary import Instruction, instructions
from .constants import Constants
from .entries import EntryPoint
from .errors import BadModule
from .tables.grammar import BuiltIn, Decoration, ExecutionModel, Op, StorageClass

# A stage has these once for each vertex of a primitive, unless they belong to a patch.
_PER_VERTEX = {
    (ExecutionModel.TessellationControl, StorageClass.Input),
    (ExecutionModel.TessellationControl, StorageClass.Output),
    (ExecutionModel.TessellationEvaluation, StorageClass.Input),
    (ExecutionModel.Geometry, StorageClass.Input),
    (ExecutionModel.MeshEXT, StorageClass.Output),
}
OF_A_VERTEX = (BuiltIn.Position, BuiltIn.PointSize, BuiltIn.ClipDistance, BuiltIn.CullDistance)
_LINKED = {
    *(StorageClass.Input, StorageClass.Output, StorageClass.TaskPayloadWorkgroupEXT, StorageClass.HitAttributeKHR),
    *(StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR),
    *(StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR),
}


@dataclass(frozen=True)
class Shape:
    """A type, apart from any module's ids, and the decorations of the variable or the member that has it."""

    op: int
    numbers: tuple[int, ...] = ()  # a scalar's operands, or the length of a vector, a matrix or an array
    parts: tuple["Shape", ...] = ()  # the element, or the members
    block: bool = False
    marks: tuple[tuple[int, ...], ...] = ()

    def marked(self, *mark: int) -> "Shape":
        return replace(self, marks=(*self.marks, mark))

    def mark(self, decoration: int) -> int | None:
        """Its last operand."""
        return next((each[-1] for each in self.marks if each[0] == decoration), None)

    def walk(self) -> Iterator["Shape"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def has(self, decoration: int) -> bool:
        return any(each.mark(decoration) is not None for each in self.walk())

    def times(self, count: int, op: int = Op.TypeArray) -> "Shape":
        return Shape(op, (count,), (replace(self, marks=()),), marks=self.marks)

    @property
    def builtins(self) -> set[int]:
        return {number for each in self.walk() if (number := each.mark(Decoration.BuiltIn)) is not None}

    @property
    def size(self) -> int:
        """In bytes, with no padding."""
        if not self.parts:
            return self.numbers[0] // 8 if self.numbers else 4
        return sum(part.size for part in self.parts) * (self.numbers[0] if self.numbers else 1)

    def locations(self, first: int = 0) -> Iterator[tuple[int, "Shape"]]:
        """Each scalar or vector, with the location at which it starts."""
        at = own if (own := self.mark(Decoration.Location)) is not None else first
        if self.op == Op.TypeVector or not self.parts:
            yield at, self
            return
        for part in itertools.chain.from_iterable(itertools.repeat(self.parts, self.numbers[0] if self.numbers else 1)):
            for location, vector in part.locations(at):
                yield location, vector
                at = location + 1 + (vector.size > 16)


FLOAT, UINT, INT = Shape(Op.TypeFloat, (32,)), Shape(Op.TypeInt, (32, 0)), Shape(Op.TypeInt, (32, 1))


class Linkage:
    """Specialization constants have their defaults."""

    def __init__(self, code: bytes, entry: EntryPoint) -> None:
        declared = list(itertools.takewhile(lambda each: each.op != Op.Function, instructions(code)))
        self._definitions = {each.result: each for each in declared if each.result}
        self._constants = Constants(self._definitions, {})
        self._marks: dict[tuple[int, ...], list[tuple[int, ...]]] = defaultdict(list)
        for each in declared:
            if each.op in (Op.Decorate, Op.MemberDecorate):
                target = 1 + (each.op == Op.MemberDecorate)
                self._marks[each.operands[:target]].append(each.operands[target:])
        self._variables: dict[int, list[Shape]] = defaultdict(list)
        try:
            for variable in map(self._definitions.__getitem__, entry.listed):
                if variable.op == Op.Variable and variable.operands[0] in _LINKED:
                    self._variables[variable.operands[0]].append(self._variable(variable, entry.model))
        except (LookupError, RecursionError) as error:
            raise BadModule(f"its inputs and outputs cannot be read ({error!r})") from None

    def __getitem__(self, storage: int) -> list[Shape]:
        """The variables of a storage class. Of one that is an array over vertices, a single vertex's part."""
        return self._variables[storage]

    def builtins(self, storage: int) -> set[int]:
        return {number for each in self[storage] for number in each.builtins}

    def located(self, storage: int) -> list[Shape]:
        return [each for each in self[storage] if not each.builtins]

    def mark(self, id: int, decoration: int) -> int | None:
        return next((each[-1] for each in self._marks[id,] if each[0] == decoration), None)

    def _variable(self, variable: Instruction, model: int) -> Shape:
        shape = self._shape(self._definitions[variable.type].operands[1], (variable.result,))
        arrayed = (model, variable.operands[0]) in _PER_VERTEX and not shape.has(Decoration.Patch)
        if shape.builtins and shape.builtins.isdisjoint(OF_A_VERTEX):
            return shape
        return replace(shape.parts[0], marks=shape.marks) if arrayed or shape.has(Decoration.PerVertexKHR) else shape

    def _shape(self, id: int, holder: tuple[int, ...] = ()) -> Shape:
        op, operands, *_ = self._definitions[id]
        marks = tuple(self._marks[holder])
        match op:
            case Op.TypeInt | Op.TypeFloat | Op.TypeBool:
                return Shape(op, operands, marks=marks)
            case Op.TypePointer:  # a buffer's address
                return Shape(Op.TypeInt, (64, 0), marks=marks)
            case Op.TypeVector | Op.TypeMatrix | Op.TypeArray:
                length = self._constants.integer(operands[1]) if op == Op.TypeArray else operands[1]
                return Shape(op, (length,), (self._shape(operands[0]),), marks=marks)
            case Op.TypeStruct:
                members = tuple(self._shape(kind, (id, index)) for index, kind in enumerate(operands))
                return Shape(op, (), members, self.mark(id, Decoration.Block) is not None, marks)
        raise BadModule(f"it passes a value to another stage whose type, of opcode {op}, the harness does not know")
