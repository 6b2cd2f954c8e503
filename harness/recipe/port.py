"""A port: its recipe with the options applied, and the files around it."""

import functools
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness.recipe.schema import Recipe
from harness.store.records import configured

PREFIX = "/usr/local"
DEFAULT_EPOCH = 1577836800
RECIPE = "recipe.yaml"
LOCK = "recipe.lock"
# A project is a git checkout with its own recipe. In a snapshot it lies as any other port does.
PROJECT_RECIPE, PROJECT_LOCK, PROJECT_FOLDER = "harness.yaml", "harness.lock", ".harness"
PROJECT_CATEGORY = "project"
CHECKOUTS = "checkouts"  # in a snapshot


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
    checkout: Path | None = None  # the user's git checkout, where that is the first source; `recipe.source` adds to it
    is_project: bool = False  # its recipe is the harness.yaml of that checkout
    checkout_into: str = ""  # where the checkout's files go in the source folder
    tests_at: str = ""  # the folder of a project's checkout that stands for tests/ in the port's folder

    @property
    def home(self) -> Path:
        """The user's own tree."""
        return self.snapshot_of or self.tree

    @property
    def folder(self) -> Path:
        return self.tree / PROJECT_FOLDER if self._at_top else _below(self.tree, "recipes", self.origin)

    @property
    def recipe_file(self) -> Path:
        return self.tree / PROJECT_RECIPE if self._at_top else self.folder / RECIPE

    @property
    def lock_file(self) -> Path:
        """Each configuration has its own."""
        path = self.tree / PROJECT_LOCK if self._at_top else self.folder / LOCK
        return path.with_stem(configured(path.stem, self.configuration))

    @property
    def patch_folder(self) -> Path:
        return self.folder / "patches" if self._at_top else _below(self.tree, "patches", self.origin)

    @property
    def tests_folder(self) -> Path:
        return self.tree / self.tests_at if self._at_top and self.tests_at else self.folder / "tests"

    @property
    def checkout_folder(self) -> Path:
        """What a snapshot holds of the checkout."""
        return self.tree / CHECKOUTS / self.origin

    @property
    def at_home(self) -> "Port":
        """With the paths of the user's own files, for a message."""
        return replace(self, tree=self.home, snapshot_of=None)

    def name_at_home(self, path: Path) -> str:
        """Of one of the port's own files: its path in the user's tree, which a snapshot lays out in its own way."""
        home = self.at_home
        for place in ("recipe_file", "lock_file", "tests_folder", "patch_folder", "folder"):
            if path.is_relative_to(getattr(self, place)):
                return str((getattr(home, place) / path.relative_to(getattr(self, place))).relative_to(home.tree))
        return str(path.relative_to(self.tree))

    @property
    def _at_top(self) -> bool:
        return self.is_project and self.snapshot_of is None

    @property
    def version(self) -> str:
        """The version with its revision, as ports spell it: 1.10 or 1.10_2."""
        return f"{self.marked_version}_{self.recipe.revision}" if self.recipe.revision else self.marked_version

    @property
    def marked_version(self) -> str:
        """What --checkout builds must not pass for the release."""
        return self.recipe.version + ("+checkout" if self.checkout and not self.is_project else "")

    @property
    def pkgname(self) -> str:
        return f"{self.recipe.name}-{self.version}"

    @property
    def slug(self) -> str:
        return slug(self.origin, self.configuration)

    @property
    def epoch(self) -> int:
        """A project's is fixed: a commit's time, or that of a new checksum, would have everything compiled anew."""
        return DEFAULT_EPOCH if self.is_project or self.distinfo.timestamp is None else self.distinfo.timestamp


@functools.lru_cache(maxsize=256)
def _below(tree: Path, kind: str, origin: str) -> Path:
    """A run asks for these hundreds of times, and pathlib is slow to join."""
    return tree / kind / origin


def slug(origin: str, configuration: str = "") -> str:
    """The origin as one file name."""
    return configured(origin.replace("/", "___"), configuration)


def is_port(dependency: str) -> bool:
    return "/" in dependency and ":" not in dependency
