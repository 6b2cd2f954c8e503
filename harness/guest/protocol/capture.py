"""What a test submitted: its compute dispatches in order, each with all that it read and wrote.

A capture is a folder with `capture.json`, which holds a `Capture`, and `blobs/`. A `Blob` is the SHA-256 of some bytes,
and the name of the file in `blobs/` that holds them. So two blobs are equal exactly if their bytes are.

Values of Vulkan's enumerations go by their names without the prefix, as in "R32_SFLOAT" or "CLAMP_TO_EDGE".
"""

from dataclasses import dataclass
from typing import Literal

CAPTURE_FORMAT = 1
INDEX, BLOBS = "capture.json", "blobs"
MOST_BYTES = 1 << 30  # of all blobs together
MOST_DISPATCHES = 10_000

Blob = str


@dataclass(frozen=True, kw_only=True)
class BufferRange:
    """The bytes that a descriptor reaches, with its dynamic offset applied and VK_WHOLE_SIZE worked out.

    Ranges of one dispatch alias where they have the same `memory`, and `offset` and `size` overlap.
    """

    memory: int  # a number that stands for its allocation
    offset: int  # in that allocation
    size: int
    before: Blob
    after: Blob | None = None  # None unless the dispatch finished
    format: str | None = None  # of a texel buffer
    address: int | None = None  # of its first byte, in `Dispatch.addressed` alone


@dataclass(frozen=True, kw_only=True)
class ImageView:
    """The texels that a view reaches: level after level, and in each, layers, slices and rows with no padding.

    Views of one dispatch alias where they have the same `image`, and their levels and layers overlap.
    """

    image: int  # a number that stands for its image
    type: str  # "1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY" or "CUBE_ARRAY"
    format: str  # the view's
    extent: tuple[int, ...]  # the width, height and depth of its first level
    first_level: int = 0
    levels: int = 1
    first_layer: int = 0
    layers: int = 1
    swizzle: str = "rgba"  # where each channel comes from: r, g, b, a, 0 or 1
    before: Blob
    after: Blob | None = None  # None unless the dispatch finished


@dataclass(frozen=True, kw_only=True)
class Sampler:
    mag_filter: str
    min_filter: str
    mipmap: str
    address: tuple[str, ...]  # for x, y and z
    border: str
    compare: str | None = None
    unnormalized: bool = False
    lod_bias: float = 0.0
    min_lod: float = 0.0
    max_lod: float = 0.0
    anisotropy: float | None = None


@dataclass(frozen=True, kw_only=True)
class Descriptor:
    """One element of a binding. A combined image sampler has two of the last three, and any other has one."""

    set: int
    binding: int
    element: int = 0
    type: str  # as in "STORAGE_BUFFER"; a dynamic buffer and an inline uniform block go by the plain buffer's name
    buffer: BufferRange | None = None
    image: ImageView | None = None
    sampler: Sampler | None = None


@dataclass(frozen=True)
class Constant:
    id: int
    data: str  # its bytes, in hexadecimal


@dataclass(frozen=True, kw_only=True)
class Dispatch:
    """`end` is "unfinished" if the process died or hung in the dispatch; the test's result tells which.

    It is "compiling" if that happened while the driver made its pipeline. There was no dispatch then, so the entry
    has no groups, push constants or descriptors.
    """

    process: int = 0  # numbers the test's processes, in the order in which they made a device
    module: Blob  # the SPIR-V that the program gave
    sources: tuple[str, ...] = ()  # the shader's source, if it is known; several where they compile to one module
    entry: str = "main"
    constants: tuple[Constant, ...] = ()  # of specialization, by id
    push: str = ""  # the push constants from offset 0, in hexadecimal; what was never pushed is zero
    groups: tuple[int, ...] = (0, 0, 0)  # for an indirect dispatch, what its buffer held
    base: tuple[int, ...] = (0, 0, 0)  # of vkCmdDispatchBase
    indirect: bool = False
    subgroup_size: int | None = None  # the one that the pipeline requires
    full_subgroups: bool = False
    varying_subgroups: bool = False
    robust: bool = False  # robustBufferAccess
    # For the bindings that the module declares, in order. An element that was never written, or is null, is left out.
    descriptors: tuple[Descriptor, ...] = ()
    addressed: tuple[BufferRange, ...] = ()  # if the module uses buffer addresses: each buffer that has one
    end: Literal["finished", "unfinished", "compiling"] = "finished"
    problems: tuple[str, ...] = ()  # why the entry is not whole, and cannot be replayed


@dataclass(frozen=True, kw_only=True)
class Omitted:
    """Work that has no entry among the dispatches."""

    reason: str  # a clause, as in "draws are not captured"
    count: int = 1
    position: int | None = None  # how many dispatches came before the first of it, if that is known


@dataclass(frozen=True, kw_only=True)
class Capture:
    format: int = CAPTURE_FORMAT
    dispatches: tuple[Dispatch, ...] = ()
    omitted: tuple[Omitted, ...] = ()
