"""Moves a port to another version."""

import re

from harness.errors import InputError
from harness.recipe.port import Port
from harness.recipe.tree import RECIPE
from harness.recipe.yaml_loader import Document
from harness.text import read_text


def with_version(port: Port, version: str) -> bytes:
    """The recipe's file with the new version and no revision. Every other byte stays."""
    path = port.folder / RECIPE
    document, lines = Document(path), path.read_bytes().splitlines(keepends=True)
    if lines[0].startswith((b"\xff\xfe", b"\xfe\xff")):
        lines = read_text(path).encode().splitlines(keepends=True)
    changes = [("version", port.recipe.version, version)]
    changes += [("revision", str(port.recipe.revision), "0")] if port.recipe.revision else []
    for key, old, new in changes:
        at = document.line_at((key,)) - 1
        pattern = rf"""(\b{key}["']?\s*:\s*(?:&\S+\s+)?["']?){re.escape(old)}""".encode()
        lines[at], found = re.subn(pattern, rb"\g<1>" + new.encode(), lines[at], count=1)
        if not found:
            raise InputError(f"{path}:{at + 1}: cannot set the {key} here", f"write it as `{key}: {old}`")
    return b"".join(lines)


def follows_version(old: Port, new: Port) -> bool:
    """Whether the new version downloads something else."""
    implied = (
        s for s in old.recipe.source if (s.pypi or s.debian or s.github) and not (s.version or s.tag or s.commit)
    )
    return old.recipe.source != new.recipe.source or any(implied)
