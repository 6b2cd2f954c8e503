"""Tells the invocations of a draw apart, and says which vertices it has fetched."""

from ..module.tables.grammar import BuiltIn, Decoration, ExecutionModel, Op, StorageClass
from .sites import Kind, Site
from .work import Part, Work

_PIXEL_BITS = 14


class Invocations(Part):
    """A record names its invocation by the pixel or the vertex. Where they may race, each gets a number instead."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        vertex = work.model == ExecutionModel.Vertex
        attributes = any(
            self.editor.definitions[id].operands[0] == StorageClass.Input
            and (id, Decoration.Location) in self.shapes.marks
            for id in work.interface
        )
        self._start = 0
        if (work.may_race and not work.in_workgroups) or (vertex and attributes and "sync" in work.checks):
            # A vertex may be shaded twice, and an interlock puts the fragments of one pixel in order.
            interlocked = any(each.op == Op.BeginInvocationInterlockEXT for each in work.instructions)
            self._start = work.sites.add(Site(kind=Kind.START, base=int(vertex or interlocked)))
            work.runtime.keep()

    def begin(self) -> None:
        work, editor, uint = self.work, self.editor, self.editor.uint
        if not work.runtime.used or work.model not in (ExecutionModel.Vertex, ExecutionModel.Fragment):
            return
        if work.model == ExecutionModel.Vertex:
            x = name = editor.builtin(BuiltIn.VertexIndex)
            y = editor.builtin(BuiltIn.InstanceIndex)
        else:
            single = editor.declare(Op.TypeFloat, 32)
            centre = editor.input(BuiltIn.FragCoord, editor.vector(single, 4))
            x, y = (
                editor.compute(Op.ConvertFToU, uint, editor.compute(Op.CompositeExtract, single, centre, axis))
                for axis in (0, 1)
            )
            name = editor.compute(Op.BitFieldInsert, uint, x, y, *[editor.number(_PIXEL_BITS)] * 2)
        work.runtime.identify(name)
        if self._start:
            work.runtime.record(self._start, x, y)
