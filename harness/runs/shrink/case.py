"""One dispatch by itself, in the form in which it is replayed and cut down."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.guest.kernels.formats import Format
from harness.guest.module.binary import Module, read_module
from harness.guest.module.interface import Binding, Block, Interface
from harness.guest.module.reflect import reflect
from harness.guest.module.stores import written_variables
from harness.guest.protocol.capture import ImageView, Sampler
from harness.runs.shrink.elements import types_in

Slot = tuple[int, int]  # set and binding
Contents = Mapping[str, bytes]  # by the names of buffers and images

_read_module = lru_cache(maxsize=32)(read_module)  # a test may dispatch a few modules thousands of times


class CannotReplay(Exception):
    """The message is a clause that says why."""


@dataclass(frozen=True, kw_only=True)
class Held:
    """A buffer or an image, with what it holds before the dispatch."""

    data: bytes  # of an image, its first level
    dtype: str = "uint32"  # NumPy's name for a buffer's elements
    block: Block = field(default_factory=lambda: Block(()))  # a buffer's layout
    format: Format | None = None  # of an image or a texel buffer
    image: ImageView | None = None
    own: int | None = None  # how many of the bytes the test bound, where zeros were added after them
    levels: tuple[bytes, ...] = ()  # after the first
    address: int | None = None  # that the buffer had in the test, if the shader reaches it so

    @property
    def types(self) -> set[str]:
        """Those that the block declares, where it has several."""
        return found if len(found := types_in(self.block)) > 1 else set()

    def shape(self, level: int = 0) -> tuple[int, ...]:
        """As a `kernels` case has it."""
        if not self.format:
            return (len(self.data) // np.dtype(self.dtype).itemsize,)
        if not (image := self.image):
            return len(self.data) // self.format.size, self.format.channels
        faces = (6,) if image.type.startswith("CUBE") else ()
        layers = (image.layers // math.prod(faces),) if image.type.endswith("ARRAY") else ()
        sizes = [max(1, length >> level) for length in image.extent[: 2 if faces else int(image.type[0])]]
        return *layers, *faces, *reversed(sizes), self.format.channels

    def seen(self, data: bytes | None = None) -> NDArray[Any]:
        """The elements of some content of it, as a shader sees them."""
        data = self.data if data is None else data
        if self.format:
            return self.format.decode(np.frombuffer(data, self.format.stored)).ravel()
        return np.frombuffer(data, self.dtype, len(data) // np.dtype(self.dtype).itemsize)

    def holding(self, values: NDArray[Any]) -> "Held":
        """The inverse of `seen`."""
        stored = self.format.encode(values.reshape(-1, self.format.channels)) if self.format else values
        return replace(self, data=stored.tobytes() + self.data[stored.nbytes :])


@dataclass(frozen=True)
class Element:
    """What one descriptor gets."""

    name: str | None  # of a buffer or an image
    sampler: Sampler | None = None


@dataclass(frozen=True, kw_only=True)
class Program:
    code: bytes
    entry: str
    constants: Mapping[int, bytes]
    push: bytes
    groups: tuple[int, ...]
    bound: Mapping[Slot, tuple[Element, ...]]  # it may have more slots than the module still declares

    @cached_property
    def module(self) -> Module:
        return _read_module(self.code)

    @cached_property
    def interface(self) -> Interface:
        return reflect(self.code, self.constants, self.entry, "compute")

    @cached_property
    def slots(self) -> dict[Slot, list[Binding]]:
        """Several blocks may alias one slot."""
        found: dict[Slot, list[Binding]] = {}
        for each in self.interface.bindings:
            found.setdefault((each.set, each.binding), []).append(each)
        return found

    @cached_property
    def stores(self) -> set[int]:
        """The variables that it is known to write to."""
        return written_variables(self.module) | {each.variable for each in self.interface.bindings if each.write_only}

    @property
    def instructions(self) -> int:
        return len(self.module.declarations) + len(self.module.functions)

    def names(self, *, written: bool = False) -> list[str]:
        """Of the buffers and images that its descriptors get."""
        chosen = (each for each in self.interface.bindings if not written or each.variable in self.stores)
        return list({one.name: None for each in chosen for one in self.bound[each.set, each.binding] if one.name})


@dataclass(frozen=True)
class Case:
    """With two builds, the good side runs `reference` on the same buffers. With two drivers, it runs `program`."""

    program: Program
    held: Mapping[str, Held]
    reference: Program | None = None

    @property
    def of_good_side(self) -> "Case":
        return Case(self.reference or self.program, self.held)

    @property
    def used(self) -> dict[str, Held]:
        names, pointers = self.program.names(), bool(self.program.interface.pointees)
        return {name: each for name, each in self.held.items() if name in names or (pointers and each.address)}

    @property
    def outputs(self) -> list[str]:
        return self.program.names(written=True)

    @property
    def before(self) -> Contents:
        return {name: each.data for name, each in self.held.items()}

    def with_held(self, name: str, held: Held) -> "Case":
        return replace(self, held={**self.held, name: held})
