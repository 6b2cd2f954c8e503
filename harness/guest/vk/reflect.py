"""What a SPIR-V module asks of its caller: bindings, push and specialization constants, and capabilities."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from .errors import BadModule
from .spirv import Decoration, Op, Storage, instructions, to_text, to_words

_STAGES = {0: "vertex", 1: "tessellation", 2: "tessellation", 3: "geometry", 4: "fragment", 5: "compute"}
_LOCAL_SIZE_MODES = {Op.ExecutionMode: 17, Op.ExecutionModeId: 38}
_WORKGROUP_SIZE = 25
_FLOAT_ENCODINGS = {0: "bfloat16", 4214: "float8_e4m3", 4215: "float8_e5m2"}
_ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    Op.IAdd: operator.add,
    Op.ISub: operator.sub,
    Op.IMul: operator.mul,
    Op.UDiv: lambda a, b: a // b if b else 0,
    Op.SDiv: lambda a, b: a // b if b else 0,
    Op.ShiftLeftLogical: lambda a, b: a << b % 32,
    Op.ShiftRightLogical: lambda a, b: a >> b % 32,
}
_TYPES = {*range(Op.TypeVoid, Op.TypeFunction), Op.TypeCooperativeMatrixKHR}
_CONSTANTS = range(Op.ConstantTrue, Op.SpecConstantOp + 1)


@dataclass(frozen=True)
class Scalar:
    dtype: str  # NumPy's name
    size: int


@dataclass(frozen=True)
class Array:
    """An array, a vector or a matrix. `count` is None where only the bound buffer decides it."""

    element: "Type"
    count: int | None
    stride: int

    @property
    def size(self) -> int:
        return (self.count - 1) * self.stride + self.element.size if self.count else 0


@dataclass(frozen=True)
class Member:
    name: str
    offset: int
    type: "Type"


@dataclass(frozen=True)
class Block:
    members: tuple[Member, ...]

    @property
    def size(self) -> int:
        """Without the array of open length that may end it."""
        return max((member.offset + member.type.size for member in self.members), default=0)


Type = Scalar | Array | Block


@dataclass(frozen=True)
class Binding:
    set: int
    binding: int
    descriptor: str  # the end of its VK_DESCRIPTOR_TYPE_ name
    count: int
    names: tuple[str, ...]  # its instance, its block and a lone member; none in a stripped module
    block: Block
    writable: bool
    variable: int

    def __str__(self) -> str:
        place = f"binding {self.binding}" + (f" of set {self.set}" if self.set else "")
        return f"{self.names[0]} ({place})" if self.names else place


@dataclass(frozen=True)
class Constant:
    id: int
    name: str
    type: Scalar


@dataclass(frozen=True)
class Interface:
    version: tuple[int, int]
    stage: str
    entry: str
    capabilities: tuple[int, ...]
    extensions: tuple[str, ...]
    bindings: tuple[Binding, ...]  # blocks that alias one binding are all listed
    push: Block
    constants: tuple[Constant, ...]
    local_size: tuple[int, ...]
    shared_bytes: int
    matrices: tuple[tuple[str, int, int, int], ...]  # cooperative: type, rows, columns, use


def reflect(code: bytes, specialized: Mapping[int, bytes] | None = None) -> Interface:
    """The module's interface, with sizes worked out for the given specialization constants."""
    try:
        return _Reader(code, specialized or {}).interface()
    except (KeyError, IndexError, RecursionError) as error:
        raise BadModule(f"its declarations cannot be read ({error!r})") from None


class _Reader:
    def __init__(self, code: bytes, specialized: Mapping[int, bytes]) -> None:
        words = to_words(code)
        self.version = (words[1] >> 16, words[1] >> 8 & 0xFF)
        self.specialized = specialized
        self.by_op: dict[int, list[Sequence[int]]] = {}
        self.definitions: dict[int, tuple[int, Sequence[int]]] = {}
        for op, operands in instructions(words):
            if op == Op.Function:
                break
            self.by_op.setdefault(op, []).append(operands)
            if op in _TYPES:
                self.definitions[operands[0]] = op, operands[1:]
            elif op in _CONSTANTS:
                self.definitions[operands[1]] = op, operands[2:]
        self.names = {each[0]: to_text(each[1:]) for each in self.all(Op.Name)}
        self.member_names = {(each[0], each[1]): to_text(each[2:]) for each in self.all(Op.MemberName)}
        self.marks = {(each[0], each[1]): each[-1] for each in self.all(Op.Decorate)}
        self.member_marks = {(each[0], each[1], each[2]): each[-1] for each in self.all(Op.MemberDecorate)}

    def all(self, op: int) -> list[Sequence[int]]:
        return self.by_op.get(op, [])

    def interface(self) -> Interface:
        entries = sorted(self.all(Op.EntryPoint), key=lambda each: _STAGES.get(each[0]) != "compute")
        if not entries:
            raise BadModule("it has no entry point")
        variables = [(self.definitions[each[0]][1][1], each[1], each[2]) for each in self.all(Op.Variable)]
        pushed = [self.block(kind) for kind, _, storage in variables if storage == Storage.PushConstant]
        bindings = [self.binding(*each) for each in variables if (each[1], Decoration.Binding) in self.marks]
        shared = [kind for kind, _, storage in variables if storage == Storage.Workgroup]
        # Blocks in workgroup memory all start at its first byte.
        total = max if any((kind, Decoration.Block) in self.marks for kind in shared) else sum
        return Interface(
            version=self.version,
            stage=_STAGES.get(entries[0][0], "mesh or ray tracing"),
            entry=to_text(entries[0][2:]),
            capabilities=tuple(each[0] for each in self.all(Op.Capability)),
            extensions=tuple(to_text(each) for each in self.all(Op.Extension)),
            bindings=tuple(sorted(bindings, key=lambda each: (each.set, each.binding))),
            push=max(pushed, key=lambda block: block.size, default=Block(())),
            constants=tuple(
                Constant(self.marks[each[1], Decoration.SpecId], self.names.get(each[1], ""), self.scalar(each[0]))
                for op in (Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse)
                for each in self.all(op)
                if (each[1], Decoration.SpecId) in self.marks
            ),
            local_size=self.local_size(entries[0][1]),
            shared_bytes=total([0, *(self.type(kind).size for kind in shared)]),
            matrices=tuple(
                (self.scalar(each[1]).dtype, self.value(each[3]), self.value(each[4]), self.value(each[5]))
                for each in self.all(Op.TypeCooperativeMatrixKHR)
            ),
        )

    def value(self, id: int) -> int:
        """An integer constant; 0 where it is computed in a way that is not known here."""
        op, operands = self.definitions[id]
        if (given := self.specialized.get(self.marks.get((id, Decoration.SpecId), -1))) is not None:
            return int.from_bytes(given, "little")
        if op in (Op.Constant, Op.SpecConstant):
            return operands[0]
        if op == Op.SpecConstantOp and operands[0] in _ARITHMETIC:
            a, b = self.value(operands[1]), self.value(operands[2])
            return _ARITHMETIC[operands[0]](a, b) & 0xFFFFFFFF if a else b * (operands[0] == Op.IAdd)
        if op == Op.SpecConstantOp and operands[0] == Op.CompositeExtract:
            source, parts = self.definitions[operands[1]]
            return self.value(parts[operands[2]]) if source != Op.SpecConstantOp else 0
        return 0

    def local_size(self, entry: int) -> tuple[int, ...]:
        for (id, mark), value in self.marks.items():
            if mark == Decoration.BuiltIn and value == _WORKGROUP_SIZE and id in self.definitions:
                return tuple(map(self.value, self.definitions[id][1]))
        for op, mode in _LOCAL_SIZE_MODES.items():
            for each in self.all(op):
                if (each[0], each[1]) == (entry, mode):
                    return tuple(each[2:] if op == Op.ExecutionMode else map(self.value, each[2:]))
        return 1, 1, 1

    def scalar(self, id: int) -> Scalar:
        op, operands = self.definitions.get(id, (Op.TypePointer, ()))
        if op == Op.TypeBool:
            return Scalar("bool", 4)
        if op == Op.TypeInt:
            return Scalar(f"{'int' if operands[1] else 'uint'}{operands[0]}", operands[0] // 8)
        if op == Op.TypeFloat:
            name = _FLOAT_ENCODINGS[operands[1]] if len(operands) > 1 else f"float{operands[0]}"
            return Scalar(name, operands[0] // 8)
        return Scalar("uint64", 8)  # a buffer reference

    def type(self, id: int, matrix_stride: int = 0, row_major: bool = False) -> Type:
        op, operands = self.definitions.get(id, (Op.TypePointer, ()))
        if op == Op.TypeStruct:
            return self.block(id)
        if op == Op.TypeVector:
            scalar = self.scalar(operands[0])
            return Array(scalar, operands[1], matrix_stride if row_major else scalar.size)
        if op == Op.TypeMatrix:
            column = self.type(operands[0], matrix_stride, row_major)
            step = self.scalar(self.definitions[operands[0]][1][0]).size if row_major else matrix_stride
            return Array(column, operands[1], step or column.size)
        if op in (Op.TypeArray, Op.TypeRuntimeArray):
            element = self.type(operands[0], matrix_stride, row_major)
            count = self.value(operands[1]) if op == Op.TypeArray else None
            return Array(element, count, self.marks.get((id, Decoration.ArrayStride), element.size))
        return self.scalar(id)

    def block(self, id: int) -> Block:
        members: list[Member] = []
        for index, kind in enumerate(self.definitions[id][1]):
            stride = self.member_marks.get((id, index, Decoration.MatrixStride), 0)
            type = self.type(kind, stride, bool(stride) and (id, index, Decoration.RowMajor) in self.member_marks)
            offset = self.member_marks.get((id, index, Decoration.Offset), Block(tuple(members)).size)
            members.append(Member(self.member_names.get((id, index), str(index)), offset, type))
        return Block(tuple(members))

    def binding(self, kind: int, variable: int, storage: int) -> Binding:
        count = 1
        while (definition := self.definitions.get(kind, (0, ())))[0] in (Op.TypeArray, Op.TypeRuntimeArray):
            count *= max(1, self.value(definition[1][1])) if definition[0] == Op.TypeArray else 1
            kind = definition[1][0]
        block = self.block(kind) if definition[0] == Op.TypeStruct else Block(())
        lone_member = self.member_names.get((kind, 0)) if len(block.members) == 1 else None
        descriptor = self.descriptor(kind, storage)
        read_only = (variable, Decoration.NonWritable) in self.marks or all(
            (kind, index, Decoration.NonWritable) in self.member_marks for index in range(len(block.members))
        )
        return Binding(
            set=self.marks.get((variable, Decoration.DescriptorSet), 0),
            binding=self.marks[variable, Decoration.Binding],
            descriptor=descriptor,
            count=count,
            names=tuple(name for name in (self.names.get(variable), lone_member, self.names.get(kind)) if name),
            block=block,
            writable=descriptor == "STORAGE_BUFFER" and not read_only,
            variable=variable,
        )

    def descriptor(self, kind: int, storage: int) -> str:
        op, operands = self.definitions.get(kind, (0, ()))
        if op == Op.TypeStruct:
            stored = storage == Storage.StorageBuffer or (kind, Decoration.BufferBlock) in self.marks
            return "STORAGE_BUFFER" if stored else "UNIFORM_BUFFER"
        if op == Op.TypeSampledImage and self.descriptor(operands[0], storage) == "UNIFORM_TEXEL_BUFFER":
            return "UNIFORM_TEXEL_BUFFER"
        if op == Op.TypeImage:
            texels, stored = operands[1] == 5, operands[5] == 2
            if texels:
                return "STORAGE_TEXEL_BUFFER" if stored else "UNIFORM_TEXEL_BUFFER"
            return "STORAGE_IMAGE" if stored else "SAMPLED_IMAGE"
        known: dict[int, str] = {Op.TypeSampler: "SAMPLER", Op.TypeSampledImage: "COMBINED_IMAGE_SAMPLER"}
        return known.get(op, "ACCELERATION_STRUCTURE_KHR")
