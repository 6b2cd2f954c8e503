"""The profiles that have a name."""

import functools
import tomllib
from pathlib import Path

import msgspec

from harness.suites.checks.profiles.model import Profile

DEFAULT = "minimum"


@functools.cache
def builtin() -> dict[str, Profile]:
    profiles: dict[str, Profile] = {}
    for name, keys in tomllib.loads(Path(__file__).with_name("builtin.toml").read_text(encoding="utf-8")).items():
        if base := keys.pop("extends", None):
            keys["limits"] = profiles[base].limits | keys["limits"]
        profiles[name] = msgspec.convert({"name": name, **keys}, Profile)
    return profiles
