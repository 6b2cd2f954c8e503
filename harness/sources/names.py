"""Versions and endings in the names of upstream's files."""

import re

from harness.recipe.port import Port
from harness.recipe.schema import Source

ARCHIVE_ENDING = r"\.(?:tar\.[a-z0-9]+|tgz|tbz2?|txz|tar|zip)"


def version_of(port: Port, source: Source) -> str:
    return source.version or port.recipe.version


def tag_of(port: Port, source: Source) -> str:
    return source.tag or source.commit or version_of(port, source)


def version_pattern(version: str) -> str:
    """Finds the version in a name, but not as a part of another number."""
    return rf"(?<!\d)(?<!\d\.){re.escape(version)}(?!\.?\d)"
