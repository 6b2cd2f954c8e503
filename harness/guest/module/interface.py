"""What a module asks of its caller and of a device."""

from dataclasses import dataclass

from .binary import Requirements


@dataclass(frozen=True)
class Scalar:
    dtype: str  # NumPy's name
    size: int


@dataclass(frozen=True)
class Array:
    """An array, a vector or a matrix. `count` is None where only the bound buffer decides it."""

    element: "Type"
    count: int | None
    stride: int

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
class Binding:
    set: int
    binding: int
    descriptor: str  # the end of its VK_DESCRIPTOR_TYPE_ name
    count: int
    names: tuple[str, ...]  # its instance, its block and a lone member; none in a stripped module
    block: Block
    write_only: bool
    variable: int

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
class Interface:
    requirements: Requirements
    stage: str
    entry: str
    bindings: tuple[Binding, ...]  # blocks that alias one binding are all listed
    push: Block
    constants: tuple[Constant, ...]
    local_size: tuple[int, ...]
    local_size_by_id: bool  # it uses the execution mode LocalSizeId
    shared_bytes: int
    matrices: tuple[Matrix, ...]
