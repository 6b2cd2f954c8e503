"""The stages that a lone graphics or ray tracing stage needs around it to make a pipeline."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from .interface import Interface
from .linkage import FLOAT, INT, OF_A_VERTEX, UINT, Linkage, Shape
from .partner import Partner
from .tables.grammar import BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass

Modes = Mapping[int, Iterable[int]]

PATCH_SIZE = 3
_IN, _OUT, _TASK_PAYLOAD = StorageClass.Input, StorageClass.Output, StorageClass.TaskPayloadWorkgroupEXT
_VEC4 = FLOAT.times(4, Op.TypeVector)
_POSITION = _VEC4.marked(Decoration.BuiltIn, BuiltIn.Position)
_LEVELS = [
    FLOAT.times(count).marked(Decoration.BuiltIn, name).marked(Decoration.Patch)
    for name, count in ((BuiltIn.TessLevelOuter, 4), (BuiltIn.TessLevelInner, 2))
]
_DOMAINS = (ExecutionMode.Triangles, ExecutionMode.Quads, ExecutionMode.Isolines)
_SPACINGS = (ExecutionMode.SpacingEqual, ExecutionMode.SpacingFractionalEven, ExecutionMode.SpacingFractionalOdd)
_ORDERS = (ExecutionMode.VertexOrderCw, ExecutionMode.VertexOrderCcw)
_OF_A_PRIMITIVE = (BuiltIn.Layer, BuiltIn.ViewportIndex, BuiltIn.PrimitiveId)
_ONE_INVOCATION: Modes = {ExecutionMode.LocalSize: (1, 1, 1)}
_TRIANGLE_ATTRIBUTE_BYTES = 8


class Company:
    """`has` says whether the device has a feature."""

    def __init__(self, interface: Interface, model: int, linkage: Linkage, has: Callable[[str], bool]) -> None:
        self._model, self._linkage, self._has = model, linkage, has
        self._modes, self._declared = interface.modes, interface.requirements.capabilities

    def for_drawing(self) -> list[bytes]:
        linkage = self._linkage
        taken = [each for each in linkage[_IN] if not each.builtins or each.builtins & {*OF_A_VERTEX}]
        # Only the first stream of a geometry shader is rasterized.
        given = [each for each in linkage.located(_OUT) if not any(p.mark(Decoration.Stream) for p in each.walk())]
        match self._model:
            case ExecutionModel.Vertex:
                return [self._fragment(given)]
            case ExecutionModel.TessellationControl:
                given += [each for each in linkage[_OUT] if each.builtins & {*OF_A_VERTEX}]
                return [self._vertex(taken), self._evaluation(given, [_POSITION], self._lacking()), self._fragment([])]
            case ExecutionModel.TessellationEvaluation:
                return [self._vertex([_POSITION]), self._control(taken, self._lacking()), self._fragment(given)]
            case ExecutionModel.Geometry if ExecutionMode.InputPoints in self._modes and self._has(
                "tessellationShader"
            ):
                # One vertex would be a whole point. It is less than a patch, so a draw of it can run nothing.
                points: Modes = {mode: () for mode, *_ in (_DOMAINS, _SPACINGS, _ORDERS, [ExecutionMode.PointMode])}
                before = [self._vertex([_POSITION]), self._control([_POSITION], {})]
                return [*before, self._evaluation([_POSITION], taken, points), self._fragment(given)]
            case ExecutionModel.Geometry:
                return [self._vertex(taken), self._fragment(given)]
            case ExecutionModel.TaskEXT:
                return [self._mesh(linkage[_TASK_PAYLOAD], []), self._fragment([])]
            case ExecutionModel.MeshEXT:
                return [*map(self._task, linkage[_TASK_PAYLOAD]), self._fragment(given)]
        return self._before_fragment(taken)

    def _before_fragment(self, taken: list[Shape]) -> list[bytes]:
        """A built-in that no stage writes reads as a constant."""
        read = self._linkage.builtins(_IN)
        primitive = [INT.marked(Decoration.BuiltIn, name) for name in _OF_A_PRIMITIVE if name in read]
        if any(each.has(Decoration.PerPrimitiveEXT) for each in self._linkage[_IN]):
            return [self._mesh([], [*taken, *(each.marked(Decoration.PerPrimitiveEXT) for each in primitive)])]
        if read & {BuiltIn.Layer, BuiltIn.ViewportIndex} and self._has("geometryShader"):
            return [self._vertex([_POSITION]), self._geometry([_POSITION, *taken, *primitive])]
        return [self._vertex([_POSITION, *taken])]

    def _lacking(self) -> Modes:
        """Either tessellation stage may give each of these modes, and one must."""
        groups = (_DOMAINS, _SPACINGS, _ORDERS)
        lacking: dict[int, tuple[int, ...]] = {each[0]: () for each in groups if self._modes.keys().isdisjoint(each)}
        size = self._modes.get(ExecutionMode.OutputVertices, (PATCH_SIZE,))
        return {**lacking, ExecutionMode.OutputVertices: size}

    def _partner(self, model: int, modes: Modes | None = None) -> Partner:
        return Partner(model, self._declared, modes)

    def _vertex(self, outputs: Sequence[Shape]) -> bytes:
        partner = self._partner(ExecutionModel.Vertex)
        for each in outputs:
            partner.write(_OUT, each)
        return partner.finish()

    def _control(self, outputs: Sequence[Shape], modes: Modes) -> bytes:
        (size,) = modes.get(ExecutionMode.OutputVertices, (PATCH_SIZE,))
        partner = self._partner(ExecutionModel.TessellationControl, {**modes, ExecutionMode.OutputVertices: (size,)})
        partner.read(_IN, _POSITION, PATCH_SIZE)
        for each in (*outputs, *_LEVELS):
            partner.write(_OUT, each, 0 if each.has(Decoration.Patch) else size)
        return partner.finish()

    def _evaluation(self, inputs: Sequence[Shape], outputs: Sequence[Shape], modes: Modes) -> bytes:
        (size,) = modes.get(ExecutionMode.OutputVertices, (PATCH_SIZE,))
        partner = self._partner(ExecutionModel.TessellationEvaluation, modes)
        for each in inputs:
            partner.read(_IN, each, 0 if each.has(Decoration.Patch) else size)
        for each in outputs:
            partner.write(_OUT, each)
        return partner.finish()

    def _geometry(self, outputs: Sequence[Shape]) -> bytes:
        modes: Modes = {
            **dict.fromkeys((ExecutionMode.Triangles, ExecutionMode.OutputTriangleStrip), ()),
            ExecutionMode.Invocations: (1,),
            ExecutionMode.OutputVertices: (3,),
        }
        partner = self._partner(ExecutionModel.Geometry, modes)
        partner.read(_IN, _POSITION, 3)
        variables = [partner.write(_OUT, each) for each in outputs]
        for _ in range(2):
            partner.editor.emit(Op.EmitVertex)
            for variable, each in zip(variables, outputs, strict=True):
                partner.write_again(variable, _OUT, each)
        partner.editor.emit(Op.EmitVertex)
        return partner.finish()

    def _fragment(self, inputs: Sequence[Shape]) -> bytes:
        partner = self._partner(ExecutionModel.Fragment, {ExecutionMode.OriginUpperLeft: ()})
        for each in inputs:
            partner.read(_IN, each)
        partner.write(_OUT, _VEC4.marked(Decoration.Location, 0))
        return partner.finish()

    def _task(self, payload: Shape) -> bytes:
        partner = self._partner(ExecutionModel.TaskEXT, _ONE_INVOCATION)
        return partner.finish(Op.EmitMeshTasksEXT, *[partner.digest] * 3, partner.write(_TASK_PAYLOAD, payload))

    def _mesh(self, payloads: Sequence[Shape], outputs: Sequence[Shape]) -> bytes:
        counts: Modes = dict.fromkeys((ExecutionMode.OutputVertices, ExecutionMode.OutputPrimitivesEXT), (3,))
        modes: Modes = {**_ONE_INVOCATION, **counts, ExecutionMode.OutputTrianglesEXT: ()}
        partner = self._partner(ExecutionModel.MeshEXT, modes)
        for each in payloads:
            partner.read(_TASK_PAYLOAD, each)
        partner.editor.emit(Op.SetMeshOutputsEXT, *[partner.editor.number(3)] * 2)
        indices = UINT.times(3, Op.TypeVector).marked(Decoration.BuiltIn, BuiltIn.PrimitiveTriangleIndicesEXT)
        for each in (_POSITION, indices, *outputs):
            partner.write(_OUT, each, 3)
        return partner.finish()

    def for_tracing(self) -> list[bytes]:
        """A stage that nothing calls is left out of a pipeline, and a payload that nothing changes is a constant."""
        linkage, model = self._linkage, self._model
        stages = [
            self._callee(callee, incoming, shape)
            for callee, outgoing, incoming in (
                (ExecutionModel.MissKHR, StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR),
                (ExecutionModel.CallableKHR, StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR),
            )
            for shape in dict.fromkeys(linkage[outgoing])
        ]
        if model != ExecutionModel.RayGenerationKHR:
            taken = [*linkage[StorageClass.IncomingRayPayloadKHR], *linkage[StorageClass.IncomingCallableDataKHR], UINT]
            stages.append(self._caller(taken[0]))
        attributes = linkage[StorageClass.HitAttributeKHR]
        if model == ExecutionModel.IntersectionKHR:
            hit = self._callee(ExecutionModel.ClosestHitKHR, StorageClass.IncomingRayPayloadKHR, UINT, attributes)
            return [*stages, hit]
        return [*stages, *(self._intersection(each) for each in attributes if each.size > _TRIANGLE_ATTRIBUTE_BYTES)]

    def _caller(self, payload: Shape) -> bytes:
        partner = self._partner(ExecutionModel.RayGenerationKHR)
        editor, calls = partner.editor, self._model == ExecutionModel.CallableKHR
        storage = StorageClass.CallableDataKHR if calls else StorageClass.RayPayloadKHR
        variable = partner.write(storage, payload)
        if calls:
            editor.emit(Op.ExecuteCallableKHR, partner.digest, variable)
        else:
            kind = editor.declare(Op.TypeAccelerationStructureKHR)
            scene = editor.compute(Op.ConvertUToAccelerationStructureKHR, kind, partner.address())
            vec3 = partner.type(FLOAT.times(3, Op.TypeVector))
            origin, direction = (
                editor.compute(Op.CompositeConstruct, vec3, *(partner.value(FLOAT) for _ in "xyz")) for _ in range(2)
            )
            numbers = [partner.value(UINT) for _ in ("flags", "mask", "offset", "stride", "miss")]
            near, far = partner.value(FLOAT), partner.value(FLOAT)
            editor.emit(Op.TraceRayKHR, scene, *numbers, origin, near, direction, far, variable)
        partner.read_again(variable, storage, payload)
        partner.keep()
        return partner.finish()

    def _callee(self, model: int, storage: int, payload: Shape, attributes: Sequence[Shape] = ()) -> bytes:
        partner = self._partner(model)
        for each in attributes:
            partner.read(StorageClass.HitAttributeKHR, each)
        partner.write_again(partner.read(storage, payload), storage, payload)
        return partner.finish()

    def _intersection(self, attribute: Shape) -> bytes:
        partner = self._partner(ExecutionModel.IntersectionKHR)
        partner.write(StorageClass.HitAttributeKHR, attribute)
        boolean = partner.editor.boolean
        partner.editor.compute(Op.ReportIntersectionKHR, boolean, partner.value(FLOAT), partner.value(UINT))
        return partner.finish()
