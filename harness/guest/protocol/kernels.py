"""The request of the `kernels` program: each test's `Case` by name, checked for form.

Text in a value of the type `Any` is an expression, which only the program in the container evaluates. A `Word` is one
of its key's `WORDS`, or the name of a variable that holds one.
"""

from dataclasses import dataclass, field
from typing import Any

Word = str

_FACTORS = (
    "zero",
    "one",
    *(f"{less}{side}_{part}" for less in ("", "one_minus_") for side in ("src", "dst") for part in ("color", "alpha")),
    "src_alpha_saturate",
)
WORDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("filter", "mipmap"), ("nearest", "linear")),
    "address": ("clamp", "repeat", "mirror", "border"),
    "border": ("transparent", "black", "white"),
    "compare": ("never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"),
    "topology": (
        *("triangles", "triangle_strip", "triangle_fan", "lines", "line_strip", "points"),
        *("triangles_adjacency", "triangle_strip_adjacency", "lines_adjacency", "line_strip_adjacency"),
    ),
    "cull": ("none", "front", "back"),
    "front": ("counter_clockwise", "clockwise"),
    "blend": ("none", "alpha", "premultiplied", "add", "multiply", "min", "max"),
    **dict.fromkeys(("src", "dst", "src_alpha", "dst_alpha"), _FACTORS),
    "op": ("add", "subtract", "reverse_subtract", "min", "max"),
}
# The key that names a step's module, and its stage.
STAGE_KEYS = {
    "module": "compute",
    "task": "task",
    "mesh": "mesh",
    "vertex": "vertex",
    "tess_control": "tessellation control",
    "tess_evaluation": "tessellation evaluation",
    "geometry": "geometry",
    "fragment": "fragment",
}


@dataclass(frozen=True)
class Tolerance:
    """An element may be off by the sum of its parts."""

    absolute: float = 0
    relative: float = 0
    ulp: float = 0
    of_largest: float = 0

    def __str__(self) -> str:
        return ", ".join(f"{name} {value:g}" for name, value in vars(self).items() if value) or "none"


@dataclass(frozen=True)
class SamplerSpec:
    filter: Word = "nearest"
    mipmap: Word = "nearest"
    address: tuple[Word, ...] = ("clamp",)  # for x, y and z; the last stands for the rest
    border: Word = "transparent"
    compare: Word | None = None
    unnormalized: bool = False


@dataclass(frozen=True)
class ArraySpec:
    """A buffer or an image."""

    is_image: bool = False
    type: str | None = None
    format: Word | None = None
    shape: Any = None
    count: Any = None
    random: Any = None
    values: Any = None
    file: str | None = None
    make: str | None = None
    members: Any = None
    clear: Any = None
    levels: tuple[Any, ...] = ()
    sampler: SamplerSpec | None = None
    per_instance: bool = False
    scratch: bool = False
    expect: Any = None
    expect_file: str | None = None
    golden: bool = False
    flip: float | None = None
    tolerance: dict[str, Any] | None = None
    trivial: str | None = None  # why it is meant that its check says little

    @property
    def noun(self) -> str:
        return "image" if self.is_image else "buffer"

    @property
    def checked(self) -> bool:
        """Against a reference."""
        return self.expect is not None or self.expect_file is not None

    @property
    def has_content(self) -> bool:
        return any(
            each is not None for each in (self.random, self.values, self.file, self.make, self.members, self.clear)
        )

    @property
    def poisoned(self) -> bool:
        """An output with no content of its own."""
        return (self.checked or self.golden or self.scratch) and not self.has_content


@dataclass(frozen=True)
class DepthSpec:
    image: str
    compare: Word = "less"
    write: bool = True


@dataclass(frozen=True)
class BlendSpec:
    src: Word
    dst: Word
    op: Word = "add"
    src_alpha: Word | None = None
    dst_alpha: Word | None = None


@dataclass(frozen=True)
class DrawSpec:
    vertices: Any = None
    instances: Any = None
    indices: str | None = None
    restart: bool = False
    topology: Word | None = None
    patch: Any = None
    targets: tuple[str, ...] = ()
    size: Any = None
    viewport: Any = None
    cull: Word = "none"
    front: Word = "counter_clockwise"
    depth: DepthSpec | None = None
    blend: Word = "none"
    factors: BlendSpec | None = None  # in place of `blend`


@dataclass(frozen=True)
class StepSpec:
    modules: dict[str, str]  # by their STAGE_KEYS, in that order
    entries: dict[str, str] = field(default_factory=dict)  # likewise
    bind: dict[str, tuple[str, ...]] = field(default_factory=dict)
    push: Any = None
    spec: Any = None
    threads: Any = None
    groups: Any = None
    draw: DrawSpec | None = None


@dataclass(frozen=True)
class Case:
    where: str
    python: str | None
    beside: str | None
    variables: dict[str, Any]
    let: dict[str, Any]
    arrays: dict[str, ArraySpec]
    samplers: dict[str, SamplerSpec]
    steps: tuple[StepSpec, ...]
    seed: int
    tolerance: dict[str, Any]
    drivers: dict[str, str]
    time: bool
