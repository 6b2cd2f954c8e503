"""One dispatch that goes wrong, with all that it takes to show that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from harness.guest.module.interface import Binding, Interface
from harness.guest.module.reflect import reflect
from harness.guest.protocol.capture import Blob, BufferRange, Descriptor, Dispatch, ImageView
from harness.guest.protocol.kernels import Tolerance

Resource = BufferRange | ImageView
Symptom = Literal["differs", "crashes", "hangs"]


class CannotWrite(Exception):
    """The dispatch uses something that the program cannot set up. The message is a clause that says what."""


@dataclass(frozen=True, kw_only=True)
class Output:
    """What one buffer range or image view should hold after the dispatch."""

    of: Resource  # one of the dispatch's own, from its `descriptors` or `addressed`
    expected: bytes  # as long as its `before`
    got: bytes | None = None  # what the bad side gave; only the bug report shows it
    dtype: str = "uint32"  # NumPy's name for a buffer's elements; an image and a texel buffer go by their format
    tolerance: Tolerance = field(default_factory=Tolerance)  # as in a `kernels` case
    name: str = ""  # for people; by default, what the module calls it


@dataclass(frozen=True, kw_only=True)
class Fault:
    """For two builds, `dispatch` is the bad build's, and the outputs expect what the good build gave."""

    dispatch: Dispatch  # `after`, `process` and `indirect` are not read
    blobs: Mapping[Blob, bytes]  # the module and each `before`; the keys need not be hashes
    symptom: Symptom = "differs"
    outputs: tuple[Output, ...] = ()  # at least one if it differs
    seconds: float = 60  # after which a dispatch counts as hanging
    disassembly: str = ""  # of this very module, from spirv-dis

    @property
    def module(self) -> bytes:
        return self.blobs[self.dispatch.module]

    @cached_property
    def constants(self) -> dict[int, bytes]:
        return {each.id: bytes.fromhex(each.data) for each in self.dispatch.constants}

    @cached_property
    def interface(self) -> Interface:
        return reflect(self.module, self.constants, self.dispatch.entry, "compute")

    def bindings_of(self, resource: Resource) -> list[tuple[Descriptor, Binding]]:
        """The module's variables through which it is reached."""
        return [
            (descriptor, binding)
            for descriptor in self.dispatch.descriptors
            if resource in (descriptor.buffer, descriptor.image)
            for binding in self.interface.bindings
            if (binding.set, binding.binding) == (descriptor.set, descriptor.binding)
        ]

    def name_of(self, resource: Resource) -> str:
        if given := next((each.name for each in self.outputs if each.of == resource and each.name), None):
            return given
        for descriptor, binding in self.bindings_of(resource):
            place = f"set{binding.set}_" * bool(binding.set) + f"binding{binding.binding}"
            return (*binding.names, place)[0] + f"_{descriptor.element}" * (binding.count > 1 or binding.unsized)
        return (
            f"addressed{self.dispatch.addressed.index(resource)}" if resource in self.dispatch.addressed else "unused"
        )
