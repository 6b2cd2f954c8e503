"""Records the texels that a shader reads and writes, as if the image were a buffer with a word for each."""

from ..module.binary import Instruction
from ..module.glsl import Glsl
from ..module.tables.grammar import Capability, Decoration, Dim, Op, StorageClass
from .pointers import ATOMICS, Pointer
from .sites import Kind, Memory, Space
from .work import Part

_WITH_REFERENCE = (Op.ImageSampleDrefImplicitLod, Op.ImageSampleDrefExplicitLod, Op.ImageGather, Op.ImageDrefGather)
_SAMPLING = (Op.ImageSampleImplicitLod, Op.ImageSampleExplicitLod, *_WITH_REFERENCE)
_KINDS: dict[int, Kind] = {
    **dict.fromkeys((Op.ImageRead, Op.ImageFetch, *_SAMPLING), Kind.READ),
    Op.ImageWrite: Kind.WRITE,
}
_TEXEL_BYTES = 4
_OUTSIDE = 0xFFFFFFFF
_AXES: dict[int, int] = {Dim.Dim1D: 1, Dim.Dim2D: 2, Dim.Dim3D: 3}
_OFFSETS = 0x8 | 0x10 | 0x20  # the image operands ConstOffset, Offset and ConstOffsets


class Texels(Part):
    """A filtered read counts as one of the nearest texel. What cannot be placed exactly is left out."""

    def before(self, instruction: Instruction) -> Instruction:
        op, operands, *_ = instruction
        definitions = self.editor.definitions
        if op in _KINDS:
            mask = operands[2 + (op in (Op.ImageWrite, *_WITH_REFERENCE)) :][:1]
            if not (mask and mask[0] & _OFFSETS) and (pointer := self._descriptor(operands[0])):
                self._record(_KINDS[op], pointer, operands[1], scaled=op in _SAMPLING)
        elif op in ATOMICS and (texel := definitions[operands[0]]).op == Op.ImageTexelPointer:
            kind = Kind.ATOMIC_READ if op == Op.AtomicLoad else Kind.ATOMIC
            self._record(kind, self.work.pointers[texel.operands[0]], texel.operands[1], scaled=False)
        return instruction

    def _descriptor(self, image: int) -> Pointer | None:
        made = self.editor.definitions[image]
        if made.op in (Op.Image, Op.SampledImage, Op.CopyObject):
            return self._descriptor(made.operands[0])
        return self.work.pointers[made.operands[0]] if made.op == Op.Load else None

    def _record(self, kind: Kind, pointer: Pointer, coordinate: int, *, scaled: bool) -> None:
        work, editor, uint = self.work, self.editor, self.editor.uint
        if kind in (Kind.WRITE, Kind.ATOMIC):
            work.note_write()
        if not (work.compute or work.may_race or "sync" in work.checks):
            return
        if pointer.root.op != Op.Variable or pointer.storage != StorageClass.UniformConstant:
            return
        type = editor.definitions[pointer.type]
        combined = type.op == Op.TypeSampledImage
        type = editor.definitions[type.operands[0]] if combined else type
        _, dim, _, arrayed, multisampled, sampled, *_ = type.operands
        if dim not in _AXES or multisampled or (scaled and arrayed):
            return
        image = editor.load(pointer.id)
        image = editor.compute(Op.Image, type.result, image) if combined else image
        if pointer.descriptor:
            editor.require(Capability.ShaderNonUniform, "SPV_EXT_descriptor_indexing")
            editor.annotate(Op.Decorate, image, Decoration.NonUniform)
        editor.require(Capability.ImageQuery)
        count, level = _AXES[dim] + arrayed, [editor.number(0)] * (sampled == 1)
        sizes = editor.compute(
            Op.ImageQuerySizeLod if level else Op.ImageQuerySize, editor.vector(uint, count), image, *level
        )
        offset, inside = editor.number(0), editor.declare(Op.ConstantTrue, type=editor.boolean)
        for axis in reversed(range(count)):
            size, place = self._component(sizes, axis), self._component(coordinate, axis)
            place = self._nearest(place, size) if scaled else work.as_uint(place)
            offset = editor.compute(Op.IAdd, uint, editor.compute(Op.IMul, uint, offset, size), place)
            below = editor.compute(Op.ULessThan, editor.boolean, place, size)
            inside = editor.compute(Op.LogicalAnd, editor.boolean, inside, below)
        offset = editor.compute(Op.IMul, uint, offset, editor.number(_TEXEL_BYTES))
        x, y = editor.compute(Op.Select, uint, inside, offset, editor.number(_OUTSIDE)), editor.number(0)
        if pointer.descriptor:
            y = editor.glsl(Glsl.UMin, uint, work.as_uint(pointer.descriptor.value), editor.number(0xFFFF))
        marks = (
            self.shapes.marks.get((pointer.root.result, m), 0) for m in (Decoration.DescriptorSet, Decoration.Binding)
        )
        memory = Memory(Space.IMAGE, *marks)
        work.runtime.record(
            work.site(kind, variable=work.pointers.name(pointer), memory=memory, size=_TEXEL_BYTES), x, y
        )

    def _component(self, value: int, axis: int) -> int:
        type = self.shapes.type_of(value)
        return (
            self.editor.compute(Op.CompositeExtract, type.operands[0], value, axis)
            if type.op == Op.TypeVector
            else value
        )

    def _nearest(self, place: int, size: int) -> int:
        editor, type = self.editor, self.editor.definitions[place].type
        scaled = editor.compute(Op.FMul, type, place, editor.compute(Op.ConvertUToF, type, size))
        return editor.compute(Op.ConvertFToS, editor.uint, editor.glsl(Glsl.Floor, type, scaled))
