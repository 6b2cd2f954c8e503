"""FreeBSD's distinfo: the hash and size of each distfile."""

import re
from pathlib import Path

from harness.errors import InputError
from harness.recipe.port import Distfile, Distinfo
from harness.text import read_text

_TIMESTAMP = re.compile(r"TIMESTAMP\s*=\s*([0-9]{1,11})")
_FACT = re.compile(r"(SHA256|SIZE)\s*\((.+)\)\s*=\s*(\S+)")
_VALUES = {"SHA256": "[0-9a-fA-F]{64}", "SIZE": "[0-9]{1,18}"}
_HINT = "`harness makesum` writes this file"


def read_distinfo(path: Path) -> Distinfo:
    if not path.exists():
        return Distinfo()
    timestamp = None
    facts: dict[str, dict[str, str]] = {}
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        line = raw.strip()
        if match := _TIMESTAMP.fullmatch(line):
            timestamp = int(match[1])
        elif match := _FACT.fullmatch(line):
            kind, name, value = match[1], match[2].rpartition("/")[2], match[3].lower()  # less FreeBSD's DIST_SUBDIR
            if not re.fullmatch(_VALUES[kind], value):
                raise InputError(f'{path}:{number}: "{value}" is not a valid {kind}', _HINT)
            if facts.setdefault(name, {}).setdefault(kind, value) != value:
                raise InputError(f"{path}:{number}: a second, different {kind} for {name}", _HINT)
        elif line and not line.startswith("#"):
            raise InputError(f'{path}:{number}: expected TIMESTAMP, SHA256 or SIZE, not "{line[:80]}"', _HINT)
    for name, known in facts.items():
        for kind in _VALUES.keys() - known.keys():
            raise InputError(f"{path}: has no {kind} for {name}", _HINT)
    return Distinfo(timestamp, tuple(Distfile(name, f["SHA256"], int(f["SIZE"])) for name, f in facts.items()))


def format_distinfo(distinfo: Distinfo) -> str:
    lines = [] if distinfo.timestamp is None else [f"TIMESTAMP = {distinfo.timestamp}"]
    for file in distinfo.files:
        lines += [f"SHA256 ({file.name}) = {file.sha256}", f"SIZE ({file.name}) = {file.size}"]
    return "".join(line + "\n" for line in lines)
