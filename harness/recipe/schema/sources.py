"""An entry of a recipe's `source`."""

from harness.recipe.schema.values import Commit, FileName, Name, PortName, Relative, Repository, Section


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
    tag: str | None = None  # github
    commit: Commit | None = None  # git
    file: FileName | None = None
    into: Relative | None = None
    extract: bool = True
