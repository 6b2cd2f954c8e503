"""A version as a package spells it, so that dpkg puts a pre-release before its release."""

import re

from harness.store.inputs import Input

# One letter counts only before a number: 1.1.1a comes after 1.1.1. A commit's hash is no pre-release.
_PRE_RELEASE = re.compile(
    r"(\d+(?:\.\d+)*)[.-]?((?:alpha|beta|preview|pre|rc|dev)(?![a-z]).*|[ab]\d+(?:[.+-].*)?)", re.IGNORECASE
)
_POST_RELEASE = re.compile(r"(?<=\d)\.(post\d*)$")
SPELLING = Input("harness", "version", "pre-releases first")  # an input only of a package whose version it changes


def debian_version(version: str) -> str:
    """1.0rc1 becomes 1.0~rc1; 1.0.dev1, which comes before any alpha, 1.0~~dev1; and 1.0.post1 1.0+post1."""
    version = _POST_RELEASE.sub(r"+\1", version)
    if not (match := _PRE_RELEASE.fullmatch(version)):
        return version
    suffix = match[2].lower()
    return f"{match[1]}{'~~' if suffix.startswith('dev') else '~'}{suffix}"
