"""Dependencies that are not Debian's, as a recipe spells them: `pypi:REQUIREMENT` and `conda:SPEC`."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from harness.errors import InputError

PYPI, CONDA = "pypi", "conda"
MAX_LENGTH = 500
# Besides requirements, the resolver takes these: a limit on a version that asks for nothing, a project that is
# installed by other means, and after a requirement each hash that its wheel may have.
CONSTRAINT, PROVIDED, HASH = "-c ", "--provided ", " --hash=sha256:"
_REFERENCES: dict[Literal["file", "group", "extras"], re.Pattern[str]] = {
    "file": re.compile(r"(?:-r ?|--requirement[ =])\s*(\S.*)"),
    "group": re.compile(r"--group[ =]\s*([\w.-]+)"),
    "extras": re.compile(r"\.\[([\w.,\s-]+)\]"),
}


class NotYetKnown(InputError):
    """Only the project's built wheel can tell what it requires."""


class Reference(NamedTuple):
    """Requirements that the source lists: in a file, in a dependency group, or as extras of the project."""

    kind: Literal["file", "group", "extras"]
    name: str


def is_foreign(dependency: str) -> bool:
    return ":" in dependency


def of_registry(registry: str, dependencies: Iterable[str]) -> list[str]:
    """Without the registry's name."""
    return sorted({name.partition(":")[2].strip() for name in dependencies if name.startswith(f"{registry}:")})


def bare_name(text: str) -> str:
    """The name with which a requirement or a spec starts, in the spelling by which PyPI compares names."""
    found = re.match(r"[\w.-]*", text.strip().rpartition("::")[2])
    return re.sub(r"[-_.]+", "-", found[0] if found else "").lower()


def reference_in(dependency: str) -> Reference | None:
    for text in of_registry(PYPI, [dependency]):
        for kind, pattern in _REFERENCES.items():
            if found := pattern.fullmatch(text):
                return Reference(kind, found[1])
    return None


def requirement_fault(text: str) -> str | None:
    """Why no index can serve it. The answer does not quote the text."""
    from packaging.requirements import InvalidRequirement, Requirement

    if len(text) > MAX_LENGTH:
        return f"is longer than {MAX_LENGTH} characters"
    try:
        requirement = Requirement(text)
    except (InvalidRequirement, RecursionError):
        return 'is not a requirement such as "numpy>=2,<3"'
    return "names an address, and wheels come only from pip's indexes" if requirement.url else None


def _spec_fault(text: str) -> str | None:
    """The solver reads the rest. It is slow to import, and most runs do not need it."""
    spec = text.removeprefix("conda-forge::")
    if re.search(r"[:/\\]|\b(channel|url|subdir|fn)\s*=", spec):
        return "names a channel or an address, and packages come only from conda-forge"
    if len(spec) > MAX_LENGTH or not re.fullmatch(r"\w[\w.+-]*([ =<>!~\[][ -~]*)?", spec, re.ASCII):
        return 'is not a spec such as "glslang>=15"'
    return None


def check_foreign(dependencies: Iterable[str]) -> None:
    for dependency in filter(is_foreign, dependencies):
        registry, _, text = dependency.partition(":")
        fault = (_spec_fault if registry == CONDA else requirement_fault)(text.strip())
        if fault and not reference_in(dependency):
            raise ValueError(f'"{dependency[:100]}" {fault}')
