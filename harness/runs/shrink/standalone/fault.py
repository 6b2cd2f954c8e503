"""One dispatch that goes wrong, with all that it takes to show that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from harness.guest.protocol.capture import Blob, BufferRange, Dispatch, ImageView
from harness.guest.protocol.kernels import Tolerance

Resource = BufferRange | ImageView
Symptom = Literal["differs", "crashes", "hangs"]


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
