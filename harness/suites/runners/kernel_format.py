"""The format of a file of cases for the `kernels` runner.

Values that are text are Python expressions. They are recipe code, so only the runner in the container evaluates them.
"""

from typing import Annotated, Any

from msgspec import Meta, field

from harness.recipe.schema import Section
from harness.recipe.schema.values import Name, Relative, Variable


class _Part(Section, frozen=True, omit_defaults=True):
    """The runner in the container gets only the keys that were set."""


class Tolerance(_Part, frozen=True, kw_only=True):
    """An element passes if its error is at most the sum of these."""

    absolute: Any = 0
    relative: Any = 0
    ulp: Any = 0
    of_largest: Any = 0  # a share of the largest expected value


class Sampler(_Part, frozen=True, kw_only=True):
    filter: str = "nearest"
    mipmap: str = "nearest"
    address: tuple[str, ...] = ("clamp",)
    border: str = "transparent"
    compare: str | None = None
    unnormalized: bool = False  # coordinates count texels

    def __post_init__(self) -> None:
        if not 1 <= len(self.address) <= 3:
            raise ValueError('"address" needs one mode, or one each for x, y and z')


class _Array(_Part, frozen=True, kw_only=True):
    type: str | None = None
    format: str | None = None
    shape: Any = None
    count: Any = None  # it is that many, for an array of descriptors
    random: Any = None  # [low, high]
    values: Any = None
    file: Relative | None = None
    make: str | None = None
    scratch: bool = False  # the shader may leave anything in it
    expect: Any = None
    expect_file: Relative | None = None
    tolerance: Tolerance | None = None
    trivial: str | None = None  # why it is meant that zeros, NaN or the untouched buffer pass

    def _check(self, noun: str, *groups: tuple[str, ...]) -> None:
        for group in (*groups, ("type", "format")):
            keys = [key for key in group if (value := getattr(self, key)) is not None and value is not False]
            if len(keys) > 1:
                raise ValueError(f'{noun} cannot have both "{keys[0]}" and "{keys[1]}"')
        if self.trivial is not None and not self.trivial.strip():
            raise ValueError('"trivial" needs a reason')


_SOURCES, _CHECKS = ("random", "values", "file", "make"), ("expect", "expect_file", "scratch")


class Buffer(_Array, frozen=True, kw_only=True):
    members: Any = None  # a block's members by name, laid out as the module declares them
    per_instance: bool = False  # as a vertex attribute

    def __post_init__(self) -> None:
        self._check("a buffer", (*_SOURCES, "members"), _CHECKS, ("members", "format"))


class Image(_Array, frozen=True, kw_only=True):
    clear: Any = None  # one colour, or one depth
    levels: tuple[Any, ...] = ()  # the mip levels after the first
    sampler: Sampler | None = None
    golden: bool = False
    flip: Annotated[float, Meta(gt=0, lt=1)] | None = None

    def __post_init__(self) -> None:
        self._check("an image", (*_SOURCES, "clear"), (*_CHECKS, "golden"))
        if self.flip is not None and not self.golden:
            raise ValueError('"flip" is for an image with "golden: true"; a reference takes "tolerance"')
        if self.golden and self.tolerance is not None:
            raise ValueError('"tolerance" is for an image with a reference; a golden takes "flip"')


class Depth(_Part, frozen=True, kw_only=True):
    image: Variable | None = None  # by default one that nothing checks
    compare: str = "less"
    write: bool = True


class Blend(_Part, frozen=True, kw_only=True):
    src: str
    dst: str
    op: str = "add"
    src_alpha: str | None = None
    dst_alpha: str | None = None


class Step(_Part, frozen=True, kw_only=True):
    """A dispatch or a draw. {expression} in a module's name or an entry point's is replaced."""

    module: str | None = None
    task: str | None = None
    mesh: str | None = None
    vertex: str | None = None
    tess_control: str | None = None
    tess_evaluation: str | None = None
    geometry: str | None = None
    fragment: str | None = None
    entry: str | dict[str, str] | None = None
    # The module's name or number for a binding or an attribute -> what it gets.
    bind: dict[str, tuple[Variable, ...]] = field(default_factory=dict)
    push: Any = None
    spec: Any = None
    threads: Any = None
    groups: Any = None

    vertices: Any = None
    instances: Any = None
    indices: Variable | None = None
    restart: bool | None = None
    topology: str | None = None
    patch: Any = None
    targets: tuple[Variable, ...] | None = None
    size: Any = None
    viewport: Any = None
    cull: str | None = None
    front: str | None = None
    depth: bool | Variable | Depth | None = None
    blend: str | Blend | None = None


class Case(Step, frozen=True, kw_only=True):
    name: Name
    buffers: dict[Variable, Buffer] = field(default_factory=dict)
    images: dict[Variable, Image] = field(default_factory=dict)
    samplers: dict[Variable, Sampler] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    # An axis is a list of values, or labels with the variables that each stands for.
    matrix: dict[Variable, tuple[Any, ...] | dict[Name, dict[Variable, Any]]] = field(default_factory=dict)
    exclude: tuple[dict[Variable, tuple[Any, ...]], ...] = ()
    let: dict[Variable, Any] = field(default_factory=dict)
    seed: Annotated[int, Meta(ge=0)] = 0
    tolerance: Tolerance = field(default_factory=Tolerance)
    drivers: dict[Name, str] = field(default_factory=dict)  # drivers left out, each with its reason
    time: bool = False
    beside: Name | None = None  # a case whose time is shown next to this one's

    def declared(self) -> list[tuple[str, str, Buffer | Image | Sampler]]:
        """Each buffer, image and sampler, after the key that it is under and its name."""
        keys = ("buffers", "images", "samplers")
        return [(key, name, each) for key in keys for name, each in getattr(self, key).items()]


class CaseFile(Section, frozen=True, kw_only=True):
    """The format of a file of cases."""

    cases: tuple[Case, ...]
    python: Relative | None = None  # by default the file of the same name that ends in .py, if there is one
    format: Annotated[int, Meta(ge=1, le=1)] = 1
