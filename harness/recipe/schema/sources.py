"""An entry of a recipe's `source`."""

from typing import Annotated

from msgspec import Meta

from harness.recipe.schema.values import Commit, FileName, Name, PortName, Relative, Repository, Section

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{64}$", description="the 64 hexadecimal digits of a SHA-256")]
Served = Annotated[str, Meta(pattern=r"^(cmake|wrap):\w[\w+.@-]*$", description="cmake:NAME or wrap:NAME")]


class Source(Section, frozen=True, kw_only=True):
    """One of url, pypi, debian, github, git and path, and where it goes."""

    url: tuple[str, ...] = ()  # the first names the file; the others are mirrors
    mirrors: tuple[str, ...] = ()
    pypi: Name | None = None
    debian: PortName | None = None
    github: Repository | None = None
    git: str | None = None
    path: Relative | None = None
    version: str | None = None  # pypi, debian: where it is not the port's
    tag: str | None = None  # github, git
    commit: Commit | None = None  # github, git
    file: FileName | None = None
    into: Relative | None = None
    extract: bool = True
    sha256: Sha256 | None = None  # in place of a line in distinfo
    submodules: bool | None = None  # by default git has them, and github has not
    wraps: bool = False  # also fetch what the source's own meson wraps pin
    serves: Served | None = None  # the download of CMake or meson that it stands in for
