"""Takes one dispatch out of a capture."""

import keyword
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harness.guest.kernels.formats import Format, declared_format, named_format
from harness.guest.kernels.layout import open_array
from harness.guest.module.errors import BadModule
from harness.guest.module.interface import Binding, Block, ImageType
from harness.guest.module.tables.grammar import Dim, Op
from harness.guest.protocol.capture import BufferRange, Descriptor, Dispatch, ImageView, Sampler
from harness.runs.shrink.capture import Captured
from harness.runs.shrink.case import CannotReplay, Case, Contents, Element, Held, Program, Slot
from harness.runs.shrink.elements import main_type, packed_halves, types_in

_RESERVED = re.compile(r"np|inf|nan|rng|driver|address|level|(float|u?int)\d+")  # by the expressions of a case
_VIEWS: dict[int, str] = {Dim.Dim1D: "1D", Dim.Dim2D: "2D", Dim.Dim3D: "3D", Dim.Cube: "CUBE"}
_LEAST_ROOM, _MOST_ROOM = 1 << 10, 1 << 20  # bytes
_PLAIN = Sampler(
    mag_filter="NEAREST",
    min_filter="NEAREST",
    mipmap="NEAREST",
    address=("CLAMP_TO_EDGE",) * 3,
    border="FLOAT_TRANSPARENT_BLACK",
)


class Isolated(NamedTuple):
    case: Case
    after: Contents  # what the test's own dispatch left; empty if it never ended


def isolate(captured: Captured, dispatch: Dispatch) -> Isolated:
    if dispatch.problems:
        raise CannotReplay(dispatch.problems[0])
    if any(dispatch.base):
        raise CannotReplay("a case cannot start at another workgroup than the first, as vkCmdDispatchBase does")
    program = Program(
        code=captured.read(dispatch.module),
        entry=dispatch.entry,
        constants={each.id: bytes.fromhex(each.data) for each in dispatch.constants},
        push=bytes.fromhex(dispatch.push),
        groups=(1, 1, 1) if dispatch.end == "compiling" else dispatch.groups,
        bound={},
    )
    try:
        taker = _Taker(captured, program, robust=dispatch.robust)
        bound = {slot: taker.elements(slot, dispatch.descriptors) for slot in program.slots}
    except BadModule as error:
        raise CannotReplay(f"its module cannot be read: {error}") from None
    taker.follow_addresses(dispatch.addressed)
    return Isolated(Case(replace(program, bound=bound), taker.held), taker.after)


class _Taker:
    def __init__(self, captured: Captured, program: Program, *, robust: bool) -> None:
        self._captured, self._program, self._robust = captured, program, robust
        self._halves = packed_halves(program.module)
        self._names: dict[object, str] = {}  # by what the test bound
        self.held: dict[str, Held] = {}
        self.after: dict[str, bytes] = {}

    def elements(self, slot: Slot, descriptors: Sequence[Descriptor]) -> tuple[Element, ...]:
        """A descriptor that the test never wrote is not used by the shader, so it may get anything."""
        bindings = sorted(
            self._program.slots[slot], key=lambda each: (each.variable not in self._program.stores, not each.image)
        )
        given = {each.element: each for each in descriptors if (each.set, each.binding) == slot}
        taken = {index: self._element(bindings, each) for index, each in given.items()}
        spare = next(iter(taken.values()), None) or self._element(bindings, None)
        count = max(*(each.count for each in bindings), max(given, default=0) + 1 if bindings[0].unsized else 1)
        return tuple(taken.get(index, spare) for index in range(count))

    def _element(self, bindings: list[Binding], given: Descriptor | None) -> Element:
        first, samples = bindings[0], any("SAMPLER" in each.descriptor for each in bindings)
        sampler = (given and given.sampler) or _PLAIN if samples else None
        if first.descriptor == "SAMPLER":
            return Element(None, sampler)
        if not first.image and not first.descriptor.endswith("_BUFFER"):
            raise CannotReplay(f"a case has nothing like {first}")
        resource = (given.image or given.buffer) if given else None
        before = self._captured.read(resource.before) if resource else b""
        held = _texels(first.image, resource, before) if first.image else self._buffer(bindings, before)
        # A case gives a buffer one type, so ranges that are declared with two become two buffers.
        key = replace(resource, before="", after=None) if resource else first.variable, held.dtype, len(held.data)
        if key not in self._names:
            self._names[key] = self._add(next(iter(first.names), f"binding{first.binding}"), held, resource)
        elif first.variable in self._program.stores:
            self.held[self._names[key]] = held
        return Element(self._names[key], sampler)

    def _buffer(self, bindings: list[Binding], data: bytes) -> Held:
        """It gets a size that a case accepts: that of its block, or one of whole elements.

        With robustBufferAccess a shader may read past the end. A case has no such feature, so it gets zeros to read.
        """
        block, size = bindings[0].block, max(4, *(each.block.size for each in bindings))
        if rest := open_array(block):
            asks_length = any(each.op == Op.ArrayLength for each in self._program.module.functions)
            room = len(data) + (min(len(data), _MOST_ROOM) + _LEAST_ROOM) * self._robust
            count = (len(data) - rest[0]) // rest[1] if asks_length else math.ceil((room - rest[0]) / rest[1])
            size = rest[0] + max(count, 1) * rest[1]
        elif any(open_array(each.block) for each in bindings):
            return self._buffer(bindings[1:], data)
        packed = types_in(block) == {"uint32"} and any(each.variable in self._halves for each in bindings)
        dtype = "float16" if packed else main_type(block)
        dtype = "uint8" if size % np.dtype(dtype).itemsize else dtype
        return Held(data=data[:size].ljust(size, b"\0"), dtype=dtype, block=block, own=len(data) or None)

    def _add(self, wish: str, held: Held, resource: BufferRange | ImageView | None) -> str:
        name = stem = re.sub(r"\W|^(?=\d)", "_", wish, flags=re.ASCII)[:60]
        number = 1
        while name in self.held or keyword.iskeyword(name) or _RESERVED.fullmatch(name):
            name = f"{stem}_{(number := number + 1)}"
        self.held[name] = held
        if resource and resource.after:
            after = self._captured.read(resource.after)[: len(held.data)]
            self.after[name] = after + held.data[len(after) :]
        return name

    def follow_addresses(self, addressed: Sequence[BufferRange]) -> None:
        """Adds the buffers that the push constants lead to, directly or through other buffers."""
        pointees = list(self._program.interface.pointees.values())
        block = Block(tuple(member for each in pointees for member in each.members))
        left, pending = list(addressed), [self._program.push, *(each.data for each in self.held.values())]
        while left and pending:
            words = np.frombuffer(data := pending.pop(), np.uint64, len(data) // 8)
            for each in list(left):
                if each.address and ((words >= each.address) & (words < each.address + each.size)).any():
                    left.remove(each)
                    pending.append(data := self._captured.read(each.before))
                    dtype = "uint8" if len(data) % np.dtype(main_type(block)).itemsize else main_type(block)
                    self._add("addressed", Held(data=data, dtype=dtype, address=each.address), each)


def _format(image: ImageType, name: str | None) -> Format:
    if name is None and image.format:
        return declared_format(image.format)
    if format := named_format(name or {"f": "rgba32f", "i": "rgba32i", "u": "rgba32ui"}[image.dtype[0]]):
        return format
    raise CannotReplay(f"a case has no images in the format {name}")


def _texels(image: ImageType, resource: BufferRange | ImageView | None, data: bytes) -> Held:
    format = _format(image, resource.format if resource else None)
    if image.dim == Dim.Buffer:
        return Held(data=data[: len(data) // format.size * format.size] or bytes(format.size), format=format)
    if image.dim not in _VIEWS or image.multisampled:
        raise CannotReplay("a case has no multisampled images and no input attachments")
    if not isinstance(resource, ImageView):
        kind, layers = _VIEWS[image.dim] + "_ARRAY" * image.arrayed, 6 if image.dim == Dim.Cube else 1
        resource = ImageView(image=0, type=kind, format=format.vulkan, extent=(1, 1, 1), layers=layers, before="")
        data = bytes(layers * format.size)
    if resource.swizzle != "rgba":
        raise CannotReplay(f"a case has no view with the swizzle {resource.swizzle}")
    held, levels = Held(data=b"", format=format, image=resource), []
    for level in range(resource.levels):
        size = math.prod(held.shape(level)[:-1]) * format.size
        levels.append(data[:size])
        data = data[size:]
    return replace(held, data=levels[0], levels=tuple(levels[1:]))
