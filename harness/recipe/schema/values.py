"""The kinds of value that a recipe holds."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9+._-]*$", description="letters, digits and + . _ -")]
PortName = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9+.-]*$", description="lower-case letters, digits and + . -")]
VERSION = r"[0-9][A-Za-z0-9+.~-]*"
Version = Annotated[str, Meta(pattern=f"^{VERSION}$", description="a digit, then letters, digits and + . ~ -")]
Variable = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", description="letters, digits and _")]
Dependency = Annotated[
    str,
    Meta(
        pattern=r"^([a-z0-9][a-z0-9+.-]+|[A-Za-z0-9][A-Za-z0-9+._-]*/[A-Za-z0-9][A-Za-z0-9+._-]*"
        r"|(pypi|conda):[^\n]+)$",
        description='a Debian package, category/name, pypi:REQUIREMENT or conda:SPEC; quote one that holds "," or "["',
        extra={"prefixes": ("pypi", "conda")},  # `pypi: numpy`, which YAML reads as a mapping, means the same
        extra_json_schema={"type": ["string", "object"]},
    ),
]
Relative = Annotated[
    str, Meta(pattern=r"^(?!/)(?!(.*/)?\.\.(/|$))[^\x00\n]+$", description="a relative path with no .. in it")
]
FileName = Annotated[str, Meta(pattern=r"^(?!\.\.?$)[^/\x00\n]+$", description="a file name with no / in it")]
Commit = Annotated[str, Meta(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$", description="a whole commit hash")]
Repository = Annotated[str, Meta(pattern=r"^[\w.-]+/[\w.-]+$", description="account/project")]
ExitStatus = Annotated[int, Meta(ge=1, le=125, description="an exit status from 1 to 125")]
BuildSystemName = Literal["cmake", "meson", "autotools", "make", "python"]
CheckName = Literal["races", "uninitialized", "bounds", "undefined", "sync", "subgroups", "precision", "limits", "all"]
Seconds = Annotated[float, Meta(gt=0, description="a number of seconds above 0")]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass
