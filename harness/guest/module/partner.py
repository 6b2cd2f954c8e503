"""Writes a stage whose only purpose is to be linked with another. It is compiled, and never run.

All that it writes depends on all that it reads, and on a built-in input, and no two values are the same. A driver that
optimises across stages can therefore neither drop an output of the other stage nor take an input for a constant.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping

from .binary import Instruction, Module
from .editor import Editor, text_words
from .linkage import FLOAT, INT, UINT, Shape
from .tables.grammar import BuiltIn, Capability, Decoration, ExecutionModel, Op, StorageClass

_MESH, _RAYS = (Capability.MeshShadingEXT, "SPV_EXT_mesh_shader"), (Capability.RayTracingKHR, "SPV_KHR_ray_tracing")
_UVEC3 = UINT.times(3, Op.TypeVector)
# Each stage's capability and extension, and an input that differs between its invocations. The rest trace rays.
_STAGES: dict[int, tuple[tuple[Capability, str], BuiltIn, Shape]] = {
    ExecutionModel.Vertex: ((Capability.Shader, ""), BuiltIn.VertexIndex, UINT),
    ExecutionModel.TessellationControl: ((Capability.Tessellation, ""), BuiltIn.InvocationId, UINT),
    ExecutionModel.TessellationEvaluation: (
        (Capability.Tessellation, ""),
        BuiltIn.TessCoord,
        FLOAT.times(3, Op.TypeVector),
    ),
    ExecutionModel.Geometry: ((Capability.Geometry, ""), BuiltIn.PrimitiveId, INT),
    ExecutionModel.Fragment: ((Capability.Shader, ""), BuiltIn.FragCoord, FLOAT.times(4, Op.TypeVector)),
    ExecutionModel.TaskEXT: (_MESH, BuiltIn.WorkgroupId, _UVEC3),
    ExecutionModel.MeshEXT: (_MESH, BuiltIn.GlobalInvocationId, _UVEC3),
}
_MATCHED = (
    *(Decoration.Location, Decoration.Component, Decoration.BuiltIn),
    *(Decoration.Patch, Decoration.PerPrimitiveEXT),
)
_OF_TYPES: dict[tuple[int, int], Capability] = {
    (Op.TypeInt, 8): Capability.Int8,
    (Op.TypeInt, 16): Capability.Int16,
    (Op.TypeInt, 64): Capability.Int64,
    (Op.TypeFloat, 16): Capability.Float16,
    (Op.TypeFloat, 64): Capability.Float64,
}
_OF_BUILTINS: dict[int | None, Capability] = {
    BuiltIn.ClipDistance: Capability.ClipDistance,
    BuiltIn.CullDistance: Capability.CullDistance,
    BuiltIn.ViewportIndex: Capability.MultiViewport,
}
_OF_POINT_SIZE: dict[int, Capability] = {
    ExecutionModel.TessellationControl: Capability.TessellationPointSize,
    ExecutionModel.TessellationEvaluation: Capability.TessellationPointSize,
    ExecutionModel.Geometry: Capability.GeometryPointSize,
}
_LONGEST_UNROLLED = 32  # of a longer array, one element is used, and the compiler cannot tell which
_LOGICAL, _PHYSICAL, _GLSL450, _ALIGNED = 0, 5348, 1, 2


class Partner:
    """`declared` has the capabilities of the other stage. A built-in that needs one more is left alone."""

    def __init__(self, model: int, declared: Collection[int], modes: Mapping[int, Iterable[int]] | None = None) -> None:
        self._model, self._declared, self._addressing = model, declared, _LOGICAL
        self.editor = editor = Editor(Module((1, 3), 0, 1, (), ()))
        needs, builtin, shape = _STAGES.get(model, (_RAYS, BuiltIn.LaunchIdKHR, _UVEC3))
        editor.require(Capability.Shader)
        self._require(*needs)
        self._function = editor.new_id()
        for mode, operands in (modes or {}).items():
            editor.annotate(Op.ExecutionMode, self._function, mode, *operands)
        signature = editor.declare(Op.TypeFunction, editor.void)
        editor.code.append(Instruction(Op.Function, (0, signature), editor.void, self._function))
        editor.label(editor.new_id())
        self._listed: list[int] = []
        self._written = 0
        self.digest = editor.number(0)  # the id of a value that depends on all that was read
        self._seed = self.read(StorageClass.Input, shape.marked(Decoration.BuiltIn, builtin))

    def read(self, storage: int, shape: Shape, vertices: int = 0) -> int:
        """A new variable, which is an array if there are `vertices`. Returns its id."""
        if self._model == ExecutionModel.Fragment and not shape.builtins:
            shape = _flattened(shape)
        variable = self._variable(storage, shape.times(vertices) if vertices else shape)
        self.read_again(variable, storage, shape, (self._index(vertices),) if vertices else ())
        return variable

    def read_again(self, variable: int, storage: int, shape: Shape, start: tuple[int, ...] = ()) -> None:
        editor = self.editor
        for pointer, scalar in self._scalars(variable, storage, shape, start):
            value = editor.load(pointer)
            if scalar.op == Op.TypeBool:
                value = editor.compute(Op.Select, editor.uint, value, editor.number(1), editor.number(0))
            elif scalar.op == Op.TypeFloat:
                value = self._convert(self._convert(value, Op.FConvert, FLOAT), Op.Bitcast, UINT)
            else:
                value = self._convert(value, Op.Bitcast if scalar.size == 4 else Op.UConvert, UINT)
            self.digest = editor.compute(Op.IAdd, editor.uint, self._scaled(31), value)

    def write(self, storage: int, shape: Shape, vertices: int = 0) -> int:
        editor = self.editor
        variable = self._variable(storage, shape.times(vertices) if vertices else shape)
        start: tuple[int, ...] = ()
        if vertices:  # a tessellation control shader may write only its own vertex
            own = self._model == ExecutionModel.TessellationControl
            start = (editor.load(self._seed) if own else self._index(vertices),)
        self.write_again(variable, storage, shape, start)
        return variable

    def write_again(self, variable: int, storage: int, shape: Shape, start: tuple[int, ...] = ()) -> None:
        for pointer, scalar in self._scalars(variable, storage, shape, start):
            self.editor.emit(Op.Store, pointer, self.value(scalar))

    def value(self, scalar: Shape) -> int:
        """A new one, which the compiler knows nothing of."""
        self._written += 1
        value = self._scaled(2 * self._written + 1)
        if scalar.op == Op.TypeBool:
            return self.editor.compute(Op.ULessThan, self.editor.boolean, value, self.editor.number(1 << 31))
        if scalar.op == Op.TypeFloat:
            return self._convert(self._convert(value, Op.ConvertUToF, FLOAT), Op.FConvert, scalar)
        return self._convert(value, Op.Bitcast if scalar.size == 4 else Op.SConvert, scalar)

    def address(self) -> int:
        """As two words."""
        pair = self.editor.vector(self.editor.uint, 2)
        return self.editor.compute(Op.CompositeConstruct, pair, self.value(UINT), self.value(UINT))

    def keep(self) -> None:
        """Gives all that was read an effect, in a stage that has no outputs."""
        editor, self._addressing = self.editor, _PHYSICAL
        self._require(Capability.PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer")
        pointer = editor.pointer(StorageClass.PhysicalStorageBuffer, editor.uint)
        editor.emit(Op.Store, editor.compute(Op.Bitcast, pointer, self.address()), self.digest, _ALIGNED, 4)

    def finish(self, last: int = Op.Return, *operands: int) -> bytes:
        editor = self.editor
        editor.emit(last, *operands)
        editor.emit(Op.FunctionEnd)
        editor.annotate(Op.MemoryModel, self._addressing, _GLSL450)
        editor.annotate(Op.EntryPoint, self._model, self._function, *text_words("main"), *self._listed)
        return editor.finish().to_bytes()

    def type(self, shape: Shape) -> int:
        editor = self.editor
        if not shape.parts:
            self._require_for(shape)
            return editor.declare(shape.op, *shape.numbers)
        parts = [self.type(part) for part in shape.parts]
        if shape.op != Op.TypeStruct:
            length = editor.number(shape.numbers[0]) if shape.op == Op.TypeArray else shape.numbers[0]
            return editor.declare(shape.op, parts[0], length)
        made = editor.declare_anew(Op.TypeStruct, *parts)
        if shape.block:
            editor.annotate(Op.Decorate, made, Decoration.Block)
        for index, member in enumerate(shape.parts):
            self._decorate(member, Op.MemberDecorate, made, index)
        return made

    def _require(self, capability: Capability, extension: str) -> None:
        self.editor.require(capability, extension, (1, 4) if extension else (1, 3))

    def _require_for(self, scalar: Shape) -> None:
        """16-bit inputs and outputs may be there without the arithmetic."""
        if capability := _OF_TYPES.get((scalar.op, 8 * scalar.size)):
            stored = scalar.size == 2 and Capability.StorageInputOutput16 in self._declared
            if stored:
                self.editor.require(Capability.StorageInputOutput16)
            if capability in self._declared or not stored:
                self.editor.require(capability)

    def _variable(self, storage: int, shape: Shape) -> int:
        variable = self.editor.declare_anew(Op.Variable, storage, type=self.editor.pointer(storage, self.type(shape)))
        if storage in (StorageClass.Input, StorageClass.Output):
            self._decorate(shape, Op.Decorate, variable)
        self._listed.append(variable)
        return variable

    def _decorate(self, shape: Shape, op: int, *target: int) -> None:
        for mark in shape.marks:
            if mark[0] in _MATCHED or (mark[0] == Decoration.Flat and self._model == ExecutionModel.Fragment):
                self.editor.annotate(op, *target, *mark)
            if mark[0] == Decoration.PerPrimitiveEXT:
                self._require(*_MESH)

    def _scalars(self, variable: int, storage: int, shape: Shape, path: tuple[int, ...]) -> Iterator[tuple[int, Shape]]:
        """A pointer to each, and its type."""
        editor, builtin = self.editor, shape.mark(Decoration.BuiltIn)
        if needed := _OF_POINT_SIZE.get(self._model) if builtin == BuiltIn.PointSize else _OF_BUILTINS.get(builtin):
            if needed not in self._declared:
                return
            editor.require(needed)
        if not shape.parts:
            pointer = editor.pointer(storage, self.type(shape))
            yield editor.compute(Op.AccessChain, pointer, variable, *path) if path else variable, shape
        elif shape.op != Op.TypeStruct and shape.numbers[0] > _LONGEST_UNROLLED:
            yield from self._scalars(variable, storage, shape.parts[0], (*path, self._index(shape.numbers[0])))
        else:
            for index, part in enumerate(shape.parts * (shape.numbers[0] if shape.numbers else 1)):
                yield from self._scalars(variable, storage, part, (*path, editor.number(index)))

    def _index(self, count: int) -> int:
        return self.editor.compute(Op.UMod, self.editor.uint, self.digest, self.editor.number(count))

    def _scaled(self, factor: int) -> int:
        return self.editor.compute(Op.IMul, self.editor.uint, self.digest, self.editor.number(factor))

    def _convert(self, value: int, op: int, to: Shape) -> int:
        type = self.type(to)
        return value if self.editor.definitions[value].type == type else self.editor.compute(op, type, value)


def _flattened(shape: Shape) -> Shape:
    """Only a float of up to 32 bits can be interpolated."""
    if any(each.op == Op.TypeInt or each.size > 4 for each in shape.walk() if not each.parts):
        return shape.marked(Decoration.Flat)
    return shape
