"""What a phase gives back. It changes nothing else but the build tree, so a phase that fails leaves no fact behind."""

from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import asdict

from harness.errors import HarnessError
from harness.store.records import PackageRecord
from harness.suites.session import Results


class Built(Struct, frozen=True, kw_only=True):
    id: str  # of this one build; its tree, its modules and its tests' results are kept under it
    folder: Path  # holds the package, its bill of materials and the list of modules
    package: PackageRecord  # its paths are names in that folder


class PhaseResult(Struct, frozen=True, kw_only=True):
    engine: str = ""
    distfiles: dict[str, Path] = field(default_factory=dict)  # by name
    stale_rules: tuple[str, ...] = ()  # shader rules that apply to no module
    # Each package or port that provides a library which the staged files need, and its least version.
    libraries: dict[str, str] = field(default_factory=dict)
    incremental: bool = False  # an earlier build's tree was brought up to date
    built: Built | None = None
    tests: Results | None = None
    error: HarnessError | None = None  # of a phase that fails and has results all the same

    def then(self, later: "PhaseResult") -> "PhaseResult":
        """What is known once the later phase has run too."""
        return PhaseResult(**asdict(self) | {name: value for name, value in asdict(later).items() if value})


NOTHING = PhaseResult()
