"""What the checks see. The layers of `guest/layers/` write these events to the test's channel."""

from dataclasses import dataclass
from typing import Literal

# The variables that steer the checker layer.
CHECKS = "HARNESS_CHECKS"  # the names of the checks that are on, with commas; "lines" asks for line coverage
VARIATION = "HARNESS_VARIATION"  # `CHECK:SETTING`: that check changes each module, for a second run of a test
INSTRUMENTED = "HARNESS_INSTRUMENTED"  # the folder in which instrumented modules are kept
INSTRUMENTER = "HARNESS_INSTRUMENTER"  # the command that runs `guest.instrument`
DEBUG_MODULES = "HARNESS_DEBUG_MODULES"  # a folder of modules with debug information, each as SHA256-OF-THE-PLAIN.spv
DEBUG_INFO = "HARNESS_DEBUG_INFO"  # 1 asks a program that compiles its own shaders to add debug information
HAZARDS = "HARNESS_HAZARDS"  # if set, the witness passes on the hazards of the validation layer as `Hazard`
PLANTED = "HARNESS_PLANTED"  # for the mutator layer: a folder of faulty modules, each as SHA256-OF-THE-SOUND.spv
LINES = "lines"
FAULTS = "faults"  # beside "lines", it asks which of the faults that could be planted would change a value

# What unwritten device memory holds: a quiet NaN as a float of 32 bits, and in each half as one of 16.
POISON = 0x7FE57FE5


@dataclass(frozen=True, kw_only=True)
class OfModule:
    """As in `Use`. These are empty where no module is involved."""

    sha256: str = ""
    body: str = ""
    name: str = ""


@dataclass(frozen=True)
class LayerActive:
    """A device was made through this layer. The loader passes over a missing layer, so silence alone proves nothing."""

    layer: str


@dataclass(frozen=True, kw_only=True)
class Found(OfModule):
    check: str
    message: str
    file: str | None = None  # as the module's debug information spells it
    line: int | None = None
    variable: str | None = None
    function: str | None = None
    instruction: str | None = None  # as in "OpStore at word 212"
    tentative: bool = False  # it may be harmless, so it is a finding only in a test that fails


@dataclass(frozen=True)
class Hazard:
    """An error of the validation layer's synchronization validation, which the check `sync` turned on."""

    rule: str
    message: str


@dataclass(frozen=True, kw_only=True)
class NotChecked(OfModule):
    check: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Noted(OfModule):
    """A submitted module has something that a check wants to vary in a second run. Only that check reads `note`."""

    check: str
    note: str


@dataclass(frozen=True, kw_only=True)
class Covered(OfModule):
    """Parts of a submitted module that have run."""

    table: str  # the file of its `Marks`, in the folder of instrumented modules
    hits: str  # a hexadecimal number, whose bit N stands for mark N


@dataclass(frozen=True)
class Line:
    file: str
    line: int
    marks: tuple[int, ...]  # the line has run if any of these has


@dataclass(frozen=True)
class Branch:
    file: str
    line: int
    marks: tuple[int, ...]  # one for each way out


FaultKind = Literal["operator", "comparison", "constant", "neighbour", "store"]


@dataclass(frozen=True)
class Fault:
    """One small mistake in a source. It is the same in each module that was compiled from that line."""

    file: str | None
    line: int | None
    function: str
    kind: FaultKind
    change: str  # in words
    occurrence: int  # among those that are alike in all of the above


@dataclass(frozen=True)
class MarkedFault:
    fault: Fault
    reached: int  # the mark of its instruction having run,
    differs: int  # and that of the fault having made a difference there


@dataclass(frozen=True)
class Marks:
    """The lines and branches of one module, in the module's order. A module without debug information has none."""

    lines: tuple[Line, ...]
    branches: tuple[Branch, ...]
    faults: tuple[MarkedFault, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Seen:
    """All that the checks saw during one test."""

    found: tuple[Found, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    noted: tuple[Noted, ...] = ()
    covered: tuple[Covered, ...] = ()

    def __or__(self, other: "Seen") -> "Seen":
        return Seen(**{name: tuple(dict.fromkeys((*own, *getattr(other, name)))) for name, own in vars(self).items()})
