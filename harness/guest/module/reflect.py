"""Works out a module's interface from its declarations."""

import itertools
from collections import defaultdict
from collections.abc import Mapping

from .binary import Instruction, instructions, requirements
from .constants import Constants
from .entries import EntryPoint, choose_entry, used_variables
from .errors import BadModule
from .interface import (
    Array,
    Binding,
    Block,
    Constant,
    ImageType,
    Interface,
    Matrix,
    Member,
    Pointer,
    Scalar,
    Type,
    Varying,
)
from .tables.grammar import BuiltIn, Decoration, Dim, ExecutionMode, FPEncoding, Op, StorageClass

_FLOAT_NAMES: dict[int, str] = {
    **{encoding: encoding.name for encoding in FPEncoding},
    FPEncoding.BFloat16KHR: "bfloat16",
    FPEncoding.Float8E4M3EXT: "float8_e4m3",
    FPEncoding.Float8E5M2EXT: "float8_e5m2",
}
_PLAIN_DESCRIPTORS: dict[int, str] = {
    Op.TypeSampler: "SAMPLER",
    Op.TypeSampledImage: "COMBINED_IMAGE_SAMPLER",
    Op.TypeAccelerationStructureKHR: "ACCELERATION_STRUCTURE_KHR",
}


def reflect(
    code: bytes,
    specialized: Mapping[int, bytes] | None = None,
    entry: str | None = None,
    stage: str | int | None = None,
) -> Interface:
    """An entry point's interface, with sizes worked out for the given specialization constants.

    Of those with that name and stage, or ExecutionModel, it is the first for compute, or else the first.
    """
    try:
        reader = _Reader(code, specialized or {})
        chosen = choose_entry(reader.all[Op.EntryPoint], entry, stage)
        return reader.interface(chosen, used_variables(code, chosen) if len(reader.all[Op.EntryPoint]) > 1 else None)
    except (LookupError, TypeError, ValueError, RecursionError) as error:  # an operand is missing or out of place
        raise BadModule(f"its declarations cannot be read ({error!r})") from None


class _Reader:
    def __init__(self, code: bytes, specialized: Mapping[int, bytes]) -> None:
        self.requirements = requirements(code)
        self.all: dict[int, list[Instruction]] = defaultdict(list)
        self.definitions: dict[int, Instruction] = {}
        for each in itertools.takewhile(lambda each: each.op != Op.Function, instructions(code)):
            self.all[each.op].append(each)
            if each.result:
                self.definitions[each.result] = each
        self.names = {each.operands[0]: each.text(1) for each in self.all[Op.Name]}
        self.member_names = {each.operands[:2]: each.text(2) for each in self.all[Op.MemberName]}
        self.marks = {each.operands[:2]: each.operands[-1] for each in self.all[Op.Decorate]}
        self.member_marks = {each.operands[:3]: each.operands[-1] for each in self.all[Op.MemberDecorate]}
        self.spec_ids = {id: number for (id, mark), number in self.marks.items() if mark == Decoration.SpecId}
        given = {id: specialized[number] for id, number in self.spec_ids.items() if number in specialized}
        self.constants = Constants(self.definitions, given)

    def interface(self, entry: EntryPoint, used: set[int] | None) -> Interface:
        """`used` leaves out the variables of other entry points."""
        # Each with its type, its id and its storage class. An untyped pointer's variable names its own type.
        variables = [(self.definitions[v.type].operands[1], v.result, v.operands[0]) for v in self.all[Op.Variable]]
        variables += [(v.operands[1], v.result, v.operands[0]) for v in self.all[Op.UntypedVariableKHR]]
        variables = [each for each in variables if used is None or each[1] in used]
        pushed = [self.block(kind) for kind, _, storage in variables if storage == StorageClass.PushConstant]
        bindings = [self.binding(*each) for each in variables if (each[1], Decoration.Binding) in self.marks]
        shared = [kind for kind, _, storage in variables if storage == StorageClass.Workgroup]
        # Blocks in workgroup memory all start at its first byte.
        total = max if any((kind, Decoration.Block) in self.marks for kind in shared) else sum
        return Interface(
            requirements=self.requirements,
            stage=entry.stage,
            model=entry.model,
            entry=entry.name,
            bindings=tuple(sorted(bindings, key=lambda each: (each.set, each.binding))),
            push=max(pushed, key=lambda block: block.size, default=Block(())),
            constants=tuple(
                Constant(self.spec_ids[each.result], self.names.get(each.result, ""), self.scalar(each.type))
                for op in (Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse)
                for each in self.all[op]
                if each.result in self.spec_ids
            ),
            local_size=self.local_size(entry.function),
            local_size_by_id=any(m.operands[1] == ExecutionMode.LocalSizeId for m in self.all[Op.ExecutionModeId]),
            shared_bytes=total([0, *(self.type(kind).size for kind in shared)]),
            matrices=tuple(map(self.matrix, self.all[Op.TypeCooperativeMatrixKHR])),
            inputs=self.varyings([each for each in variables if each[2] == StorageClass.Input]),
            outputs=self.varyings([each for each in variables if each[2] == StorageClass.Output]),
            modes={
                m.operands[1]: m.operands[2:] for m in self.all[Op.ExecutionMode] if m.operands[0] == entry.function
            },
            pointees={
                each.result: self.pointee(each)
                for each in self.all[Op.TypePointer]
                if each.operands[0] == StorageClass.PhysicalStorageBuffer
            },
        )

    def varyings(self, variables: list[tuple[int, int, int]]) -> tuple[Varying, ...]:
        found = [
            Varying(self.names.get(id, ""), location, self.marks.get((id, Decoration.Component), 0), self.type(kind))
            for kind, id, _ in variables
            if (location := self.marks.get((id, Decoration.Location))) is not None
        ]
        return tuple(sorted(found, key=lambda each: (each.location, each.component)))

    def pointee(self, pointer: Instruction) -> Block:
        """A pointer to anything but a block leads to an array of open length, as in C."""
        kind = self.type(pointer.operands[1])
        if isinstance(kind, Block) and (pointer.operands[1], Decoration.Block) in self.marks:
            return kind
        stride = self.marks.get((pointer.result, Decoration.ArrayStride), kind.size)
        return Block((Member("0", 0, Array(kind, None, stride)),))

    def local_size(self, entry: int) -> tuple[int, ...]:
        sizes = [
            self.constants.integers(id)
            for (id, mark), value in self.marks.items()
            if (mark, value) == (Decoration.BuiltIn, BuiltIn.WorkgroupSize)
        ]
        for mode in (*self.all[Op.ExecutionMode], *self.all[Op.ExecutionModeId]):
            if mode.operands[:2] == (entry, ExecutionMode.LocalSize):
                sizes.append(mode.operands[2:])
            elif mode.operands[:2] == (entry, ExecutionMode.LocalSizeId):
                sizes.append(tuple(map(self.constants.integer, mode.operands[2:])))
        x, y, z = sizes[0] if sizes else (1, 1, 1)
        return x, y, z

    def matrix(self, declared: Instruction) -> Matrix:
        scope, rows, columns, use = map(self.constants.integer, declared.operands[1:])
        return Matrix(self.scalar(declared.operands[0]).dtype, rows, columns, use, scope)

    def scalar(self, id: int) -> Scalar:
        op, operands, *_ = self.definitions[id]
        match op:
            case Op.TypeBool:
                return Scalar("bool", 4)
            case Op.TypeInt:
                return Scalar(f"{'int' if operands[1] else 'uint'}{operands[0]}", operands[0] // 8)
            case Op.TypeFloat:
                return Scalar(_FLOAT_NAMES[operands[1]] if operands[1:] else f"float{operands[0]}", operands[0] // 8)
            case Op.TypePointer | Op.TypeUntypedPointerKHR:
                return Pointer("uint64", 8, id)
        raise BadModule(f"the harness does not know the size of the type with opcode {op}")

    def type(self, id: int, matrix_stride: int = 0, row_major: bool = False) -> Type:
        op, operands, *_ = self.definitions[id]
        match op:
            case Op.TypeStruct:
                return self.block(id)
            case Op.TypeVector | Op.TypeVectorIdEXT:
                scalar = self.scalar(operands[0])
                lanes = operands[1] if op == Op.TypeVector else self.constants.integer(operands[1])
                return Array(scalar, lanes, matrix_stride if row_major else scalar.size, vector=True)
            case Op.TypeMatrix:
                column = self.type(operands[0], matrix_stride, row_major)
                step = self.scalar(self.definitions[operands[0]].operands[0]).size if row_major else matrix_stride
                return Array(column, operands[1], step or column.size)
            case Op.TypeArray | Op.TypeRuntimeArray:
                element = self.type(operands[0], matrix_stride, row_major)
                count = self.constants.integer(operands[1]) if op == Op.TypeArray else None
                return Array(element, count, self.marks.get((id, Decoration.ArrayStride), element.size))
        return self.scalar(id)

    def block(self, id: int) -> Block:
        members: list[Member] = []
        for index, kind in enumerate(self.definitions[id].operands):
            stride = self.member_marks.get((id, index, Decoration.MatrixStride), 0)
            type = self.type(kind, stride, bool(stride) and (id, index, Decoration.RowMajor) in self.member_marks)
            offset = self.member_marks.get((id, index, Decoration.Offset), Block(tuple(members)).size)
            members.append(Member(self.member_names.get((id, index), str(index)), offset, type))
        return Block(tuple(members))

    def binding(self, kind: int, variable: int, storage: int, count: int = 1, unsized: bool = False) -> Binding:
        op, operands, *_ = self.definitions[kind]
        if op in (Op.TypeArray, Op.TypeRuntimeArray):
            length = max(1, self.constants.integer(operands[1])) if op == Op.TypeArray else 1
            return self.binding(operands[0], variable, storage, count * length, unsized or op == Op.TypeRuntimeArray)
        block = self.block(kind) if op == Op.TypeStruct else Block(())
        lone_member = self.member_names.get((kind, 0)) if len(block.members) == 1 else None
        unread = [(kind, index, Decoration.NonReadable) in self.member_marks for index in range(len(block.members))]
        return Binding(
            set=self.marks.get((variable, Decoration.DescriptorSet), 0),
            binding=self.marks[variable, Decoration.Binding],
            descriptor=self.descriptor(kind, storage),
            count=count,
            names=tuple(name for name in (self.names.get(variable), lone_member, self.names.get(kind)) if name),
            block=block,
            write_only=(variable, Decoration.NonReadable) in self.marks or any(unread),
            variable=variable,
            image=self.image(kind),
            unsized=unsized,
        )

    def image(self, kind: int) -> ImageType | None:
        op, operands, *_ = self.definitions[kind]
        if op != Op.TypeImage:
            return self.image(operands[0]) if op == Op.TypeSampledImage else None
        sampled, dim, depth, arrayed, multisampled, _, format = operands[:7]
        return ImageType(dim, bool(arrayed), bool(multisampled), depth == 1, format, self.scalar(sampled).dtype)

    def descriptor(self, kind: int, storage: int) -> str:
        op, operands, *_ = self.definitions[kind]
        if op == Op.TypeStruct:
            stored = storage == StorageClass.StorageBuffer or (kind, Decoration.BufferBlock) in self.marks
            return "STORAGE_BUFFER" if stored else "UNIFORM_BUFFER"
        if op == Op.TypeSampledImage and self.descriptor(operands[0], storage) == "UNIFORM_TEXEL_BUFFER":
            return "UNIFORM_TEXEL_BUFFER"
        if op == Op.TypeImage:
            texels, stored = operands[1] == Dim.Buffer, operands[5] == 2
            if operands[1] == Dim.SubpassData:
                return "INPUT_ATTACHMENT"
            if texels:
                return "STORAGE_TEXEL_BUFFER" if stored else "UNIFORM_TEXEL_BUFFER"
            return "STORAGE_IMAGE" if stored else "SAMPLED_IMAGE"
        if op not in _PLAIN_DESCRIPTORS:
            raise BadModule(f"the harness knows no descriptor for the type with opcode {op}")
        return _PLAIN_DESCRIPTORS[op]
