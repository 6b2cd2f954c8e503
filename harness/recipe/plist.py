"""FreeBSD's pkg-plist: the files that a port installs, relative to the prefix."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harness.errors import InputError
from harness.recipe.port import PREFIX, Port
from harness.text import read_text, suggest


class Plist(NamedTuple):
    files: tuple[str, ...]
    folders: tuple[str, ...]  # @dir


def substitutions(port: Port, architecture: str) -> dict[str, str]:
    name, version = port.recipe.name, port.recipe.version
    known = {
        "PORTNAME": name,
        "PORTVERSION": version,
        "VERSION": version,
        "PREFIX": PREFIX,
        "CMAKE_BUILD_TYPE": "release",
    }
    known |= {"DATADIR": f"share/{name}", "DOCSDIR": f"share/doc/{name}", "EXAMPLESDIR": f"share/examples/{name}"}
    known |= {"ETCDIR": f"etc/{name}", "PORTDOCS": "", "PORTEXAMPLES": ""}
    known["ARCH"] = {"amd64": "x86_64", "arm64": "aarch64"}.get(architecture, architecture)
    for option, value in port.options.items():
        known[option], known[f"NO_{option}"] = ("", "@comment ") if value else ("@comment ", "")
    return known


class Line(NamedTuple):
    text: str
    entry: str = ""  # empty in a comment, and under an option that is off
    is_folder: bool = False


def read_plist(port: Port, architecture: str) -> Plist | None:
    """The list with the options applied, or None if the port has none."""
    if not (port.folder / "pkg-plist").exists():
        return None
    lines = [line for line in plist_lines(port, architecture) if line.entry]
    files, folders = ({line.entry for line in lines if line.is_folder == kind} for kind in (False, True))
    return Plist(tuple(sorted(files)), tuple(sorted(folders)))


def plist_lines(port: Port, architecture: str) -> Iterator[Line]:
    path, known = port.folder / "pkg-plist", substitutions(port, architecture)
    for number, raw in enumerate(read_text(path).split("\n") if path.exists() else (), 1):
        try:
            yield from [read_line(raw, known)] if raw.strip() else []
        except InputError as error:
            raise InputError(f"{path}:{number}: {error.message}", error.hint) from None


def read_line(raw: str, known: Mapping[str, str]) -> Line:
    line = re.sub(r"%%(\w+)%%", lambda match: known.get(match[1], match[0]), raw.strip())
    keyword, entry = "", line
    if match := re.fullmatch(r"(@\w*)(?:\([^)]*\))?\s*(.*)", line):
        keyword, entry = match.groups()
    if keyword == "@comment" or not line:
        return Line(raw.strip())
    if unknown := re.search(r"%%(\w+)%%", entry):
        raise InputError(f"unknown substitution {unknown[0]}", suggest(unknown[1], known))
    if keyword not in ("", "@", "@dir", "@sample") or not entry:
        raise InputError(f'cannot use "{line}"', "a line is a path, @dir, @sample or @comment")
    entry = (entry.split()[0] if keyword == "@sample" else entry).removeprefix(PREFIX + "/").removeprefix("./")
    return Line(raw.strip(), entry.rstrip("/"), keyword == "@dir")
