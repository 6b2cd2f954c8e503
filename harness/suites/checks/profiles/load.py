"""Finds the profile that --profile names."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from harness.errors import InputError
from harness.suites.checks.profiles.builtin import builtin
from harness.suites.checks.profiles.layouts import from_devsim, from_profiles
from harness.suites.checks.profiles.model import PROFILE_FORMAT, Profile
from harness.suites.checks.profiles.registry import registry
from harness.suites.checks.profiles.values import BadProfile, read_limits
from harness.text import read_text, suggest

_HOW = "`vulkaninfo --json` writes the file VP_VULKANINFO_*.json; before 2022 it printed the JSON instead"


def load_profile(name_or_file: str) -> Profile:
    """`FILE#NAME` chooses among the profiles of one file."""
    if name_or_file in builtin():
        return builtin()[name_or_file]
    file, chosen = name_or_file, None
    if "#" in file and not Path(file).exists():
        file, _, chosen = file.rpartition("#")
    path = Path(file)
    if not path.exists() and not re.search(r"/|\.json$", file):
        raise InputError(f'"{name_or_file}" is neither the name of a profile nor a file', suggest(file, builtin()))
    top, name = _object(path, read_text(path)), path.name.encode(errors="replace").decode()
    try:
        if "profile_format" in top:
            return _own(top)
        if "capabilities" in top and "profiles" in top:
            return from_profiles(top, name, chosen)
        if "VkPhysicalDeviceProperties" in top:
            return from_devsim(top, name)
    except BadProfile as error:
        raise InputError(f"{path}: {error.message}", error.hint) from None
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from None
    raise InputError(f"{path}: is JSON, but describes no Vulkan device", _HOW)


def _object(path: Path, text: str) -> dict[str, Any]:
    """A saved output often has the loader's warnings around it."""
    start = re.search(r'(?m)^[ \t]*(\{)\s*["}]', text)
    if not start:
        raise InputError(f"{path}: {'holds no JSON object' if text.strip() else 'is empty'}", _HOW)
    try:
        top: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, start.start(1))[0]
    except json.JSONDecodeError as error:
        hint = "the file seems to be cut off" if not text.rstrip().endswith("}") else None
        raise InputError(f"{path}:{error.lineno}:{error.colno}: is not valid JSON: {error.msg}", hint) from None
    return top


def _own(top: dict[str, Any]) -> Profile:
    if top["profile_format"] != PROFILE_FORMAT:
        raise BadProfile(f"has profile_format {top['profile_format']}, and this harness reads {PROFILE_FORMAT}")
    profile = msgspec.convert(top, Profile)
    limits = read_limits(profile.limits)
    for kind, names, known in (
        ("limit", profile.limits, {each.name for each in registry().limits}),
        ("feature", profile.features or (), {each.name for each in registry().features}),
    ):
        if unknown := min(set(names) - known, default=None):
            raise BadProfile(f"{unknown} is no {kind} that a profile can set", suggest(unknown, known))
    return msgspec.structs.replace(profile, limits=limits)
