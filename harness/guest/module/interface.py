"""What a module asks of its caller and of a device."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .binary import Requirements


@dataclass(frozen=True)
class Scalar:
    dtype: str  # NumPy's name
    size: int


@dataclass(frozen=True)
class Pointer(Scalar):
    """A buffer's address."""

    id: int  # of its type; `Interface.pointees` says what it leads to


@dataclass(frozen=True)
class Array:
    """An array, a vector or a matrix. `count` is None where only the bound buffer decides it."""

    element: "Type"
    count: int | None
    stride: int
    vector: bool = False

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
class ImageType:
    dim: int  # a Dim
    arrayed: bool
    multisampled: bool
    depth: bool
    format: int  # an Image Format of SPIR-V; 0 where the module leaves it open
    dtype: str  # of what a read gives


@dataclass(frozen=True)
class Binding:
    set: int
    binding: int
    descriptor: str  # the end of its VK_DESCRIPTOR_TYPE_ name
    count: int
    names: tuple[str, ...]  # its instance, its block and a lone member; none in a stripped module
    block: Block
    write_only: bool
    variable: int
    image: ImageType | None = None  # also of a texel buffer
    unsized: bool = False  # an array of descriptors of open length, whose `count` is then 1

    def __str__(self) -> str:
        place = f"binding {self.binding}" + (f" of set {self.set}" if self.set else "")
        return f"{self.names[0]} ({place})" if self.names else place


@dataclass(frozen=True)
class Constant:
    id: int
    name: str
    type: Scalar


@dataclass(frozen=True)
class Matrix:
    """The type of a cooperative matrix."""

    dtype: str
    rows: int
    columns: int
    use: int  # a CooperativeMatrixUse
    scope: int  # a Scope


@dataclass(frozen=True)
class Varying:
    """An input or an output of a stage that has a location."""

    name: str
    location: int
    component: int
    type: Type


@dataclass(frozen=True)
class Interface:
    requirements: Requirements
    stage: str
    model: int  # the ExecutionModel, which tells the stages of ray tracing apart
    entry: str
    bindings: tuple[Binding, ...]  # blocks that alias one binding are all listed
    push: Block
    constants: tuple[Constant, ...]
    local_size: tuple[int, ...]
    local_size_by_id: bool  # it uses the execution mode LocalSizeId
    shared_bytes: int
    matrices: tuple[Matrix, ...]
    inputs: tuple[Varying, ...]
    outputs: tuple[Varying, ...]
    modes: Mapping[int, tuple[int, ...]] = field(hash=False)  # each ExecutionMode, with its operands
    pointees: Mapping[int, Block] = field(hash=False)
