"""Which file each source of a recipe is. A known distfile is named with no network."""

import re
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from harness.errors import InputError
from harness.recipe.port import Distfile, Port
from harness.recipe.rules import source_kind
from harness.recipe.schema import Source
from harness.recipe.tree import recipe_error
from harness.sources.names import ARCHIVE_ENDING, tag_of, version_of


def downloaded(port: Port) -> list[Source]:
    return [source for source in port.recipe.source if not source.path]


def _url_name(port: Port, source: Source) -> str:
    return unquote(urlsplit(source.url[0]).path).rstrip("/").rpartition("/")[2]


def _github_name(port: Port, source: Source) -> str:
    return f"{source.github}-{tag_of(port, source)}_GH0.tar.gz".replace("/", "-")


def _git_name(port: Port, source: Source) -> str:
    project = re.split(r"[/:]", str(source.git).rstrip("/"))[-1].removesuffix(".git")
    return f"{project}-{source.commit}.tar"


def _pypi_pattern(port: Port, source: Source) -> str:
    project = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", str(source.pypi))))
    return f"(?i){project}-{re.escape(version_of(port, source))}{ARCHIVE_ENDING}"


def _debian_pattern(port: Port, source: Source) -> str:
    return re.escape(f"{source.debian}_{version_of(port, source)}") + rf"(\.orig)?{ARCHIVE_ENDING}"


_NAMES: dict[str, Callable[[Port, Source], str]] = {"url": _url_name, "github": _github_name, "git": _git_name}
_PATTERNS: dict[str, Callable[[Port, Source], str]] = {"pypi": _pypi_pattern, "debian": _debian_pattern}


def fixed_name(port: Port, source: Source) -> str | None:
    """The distfile's name, unless only the registry knows its ending."""
    kind = source_kind(source)
    name = source.file or (_NAMES[kind](port, source) if kind in _NAMES else None)
    if name is not None and not (re.fullmatch(r"(?!\.\.?$)[^/\x00-\x1f]+", name) and len(name.encode()) <= 200):
        value = source.file or next(iter(source.url), name)
        raise recipe_error(port, value, f'"{name}" cannot be the name of a distfile', "name it with `file:`")
    return name


def is_named(port: Port, source: Source, name: str) -> bool:
    return name == fixed if (fixed := fixed_name(port, source)) else is_release(port, source, name)


def is_release(port: Port, source: Source, name: str) -> bool:
    """Whether a registry's file is of the source's project and version."""
    return bool(re.fullmatch(_PATTERNS[source_kind(source)](port, source), name))


def distfile_of(port: Port, source: Source) -> Distfile:
    for file in port.distinfo.files:
        if is_named(port, source, file.name):
            return file
    wanted = fixed_name(port, source) or f"{source.pypi or source.debian} {version_of(port, source)}"
    path = port.folder / "distinfo"
    problem = f"has no checksum for {wanted}" if path.exists() else f"is missing, and {wanted} needs a checksum"
    raise InputError(f"{path}: {problem}", f"run `harness makesum {port.origin}`")
