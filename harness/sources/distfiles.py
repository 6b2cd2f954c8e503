"""Which file each source of a recipe is. A known distfile is named with no network."""

import re

from harness.errors import InputError
from harness.recipe.port import Distfile, Port
from harness.recipe.schema import Source
from harness.recipe.tree import recipe_error
from harness.sources.kinds.table import kind_of
from harness.sources.names import version_of


def downloaded(port: Port) -> list[Source]:
    return [source for source in port.recipe.source if not source.path]


def fixed_name(port: Port, source: Source) -> str | None:
    """The distfile's name, unless only the registry knows its ending."""
    name = source.file or kind_of(source).file_name(port, source)
    if name is not None and not (re.fullmatch(r"(?!\.\.?$)[^/\x00-\x1f]+", name) and len(name.encode()) <= 200):
        value = source.file or next(iter(source.url), name)
        raise recipe_error(port, value, f'"{name}" cannot be the name of a distfile', "name it with `file:`")
    return name


def is_named(port: Port, source: Source, name: str) -> bool:
    return name == fixed if (fixed := fixed_name(port, source)) else kind_of(source).is_release(port, source, name)


def distfile_of(port: Port, source: Source) -> Distfile:
    for file in port.distinfo.files:
        if is_named(port, source, file.name):
            return file
    wanted = fixed_name(port, source) or f"{source.pypi or source.debian} {version_of(port, source)}"
    path = port.folder / "distinfo"
    problem = f"has no checksum for {wanted}" if path.exists() else f"is missing, and {wanted} needs a checksum"
    raise InputError(f"{path}: {problem}", f"run `harness makesum {port.origin}`")
