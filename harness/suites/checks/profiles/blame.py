"""Tells the validation layer's errors that a profile has caused from its other errors."""

import re

from harness.guest.protocol.witness import Misuse
from harness.suites.checks.profiles.model import Profile
from harness.suites.checks.profiles.registry import registry

# Rules about the device's memory and images, which name no limit. The number of a rule is never given to another.
_UNNAMED = {
    "00682": "memoryTypes",  # memory that cannot be mapped
    "07962": "memoryTypes",
    "01713": "memoryHeaps",
    "01036": "alignment",
    "02252": "maxExtent",
    "02253": "maxExtent",
    "02254": "maxExtent",
    "02255": "maxMipLevels",
    "02256": "maxImageArrayLayers",
}
_RULE = "The Vulkan spec states:"


def limits_named(text: str, profile: Profile) -> list[str]:
    return [word for word in re.findall(r"\w+", text) if word in profile.limits]


def blamed(misuse: Misuse, profile: Profile) -> str | None:
    """The limit, feature or extension that the error is about, if it is one that the profile sets or lacks."""
    said = misuse.message.partition(_RULE)[0]
    if (number := misuse.rule.rpartition("-")[2]) in _UNNAMED:
        return _UNNAMED[number] if profile.memory.separate or _UNNAMED[number] != "memoryTypes" else None
    if names := limits_named(misuse.message, profile):
        return names[0]
    words: list[str] = re.findall(r"\w+", said)
    if profile.features is not None:
        hidden = {each.name for each in registry().features}.difference(profile.features)
        if feature := next((word for word in words if word in hidden and not word.islower()), None):
            return feature
    if profile.extensions is not None:
        extensions = (word for word in words if re.match(r"VK_[A-Z]+_[a-z0-9]*[a-z]", word))
        if extension := next((word for word in extensions if word not in profile.extensions), None):
            return extension
    if profile.formats and ("VK_FORMAT_FEATURE_" in said or "VK_ERROR_FORMAT_NOT_SUPPORTED" in said):
        return next((word for word in words if word in registry().constants and "_FEATURE_" not in word), "formats")
    if profile.api_version < (1, 3) and "Invalid SPIR-V binary version" in said:
        return "apiVersion"
    return None


def sentence(misuse: Misuse) -> str:
    """Without what differs from run to run, so that equal findings are grouped."""
    said = re.sub(r" 0x[0-9a-f]+(\[[^\]]*\])?", "", misuse.message.partition(_RULE)[0])
    said = re.sub(r"^.*?\b(vk\w+)\(\):\s*", r"\1: ", " ".join(said.split()), count=1)
    return f"{said.rstrip('. ')} ({misuse.rule})"
