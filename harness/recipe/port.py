"""A port: its recipe with the options applied, and the files around it."""

from pathlib import Path

from msgspec import Struct

from harness.recipe.schema import Recipe
from harness.store.records import configured

PREFIX = "/usr/local"
DEFAULT_EPOCH = 1577836800
RECIPE = "recipe.yaml"
LOCK = "recipe.lock"


class Distfile(Struct, frozen=True):
    name: str
    sha256: str
    size: int


class Distinfo(Struct, frozen=True):
    timestamp: int | None = None
    files: tuple[Distfile, ...] = ()


class Port(Struct, frozen=True, kw_only=True):
    origin: str
    tree: Path
    recipe: Recipe  # the options' effects and the build system's packages are merged in
    options: dict[str, bool]
    expect: dict[str, str]  # what the options assert of CMake's cache
    distinfo: Distinfo
    configuration: str = ""  # a base system and a flavor; empty for the default one
    text: str = ""  # the recipe's file, as it was read
    snapshot_of: Path | None = None  # where `tree` is a snapshot: the user's own tree

    @property
    def home(self) -> Path:
        """The user's own tree."""
        return self.snapshot_of or self.tree

    @property
    def folder(self) -> Path:
        return self.tree / "recipes" / self.origin

    @property
    def recipe_file(self) -> Path:
        return self.folder / RECIPE

    @property
    def lock_file(self) -> Path:
        return self.folder / LOCK

    @property
    def patch_folder(self) -> Path:
        return self.tree / "patches" / self.origin

    @property
    def version(self) -> str:
        """The version with its revision, as ports spell it: 1.10 or 1.10_2."""
        return f"{self.recipe.version}_{self.recipe.revision}" if self.recipe.revision else self.recipe.version

    @property
    def pkgname(self) -> str:
        return f"{self.recipe.name}-{self.version}"

    @property
    def slug(self) -> str:
        return slug(self.origin, self.configuration)

    @property
    def epoch(self) -> int:
        return DEFAULT_EPOCH if self.distinfo.timestamp is None else self.distinfo.timestamp


def slug(origin: str, configuration: str = "") -> str:
    """The origin as one file name."""
    return configured(origin.replace("/", "___"), configuration)


def is_port(dependency: str) -> bool:
    return "/" in dependency
