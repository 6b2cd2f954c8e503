"""Which hazards of Khronos's synchronization validation are findings of `sync`, and in what words."""

import re

from ..protocol.checks import Found, Hazard

_OF_DRAWS = re.compile(
    r"(?:a|prior) read \(VK_ACCESS_2_(?:VERTEX_ATTRIBUTE|INDEX)_READ_BIT\)|(?:vertex|index) VkBuffer"
)
_OPENING = re.compile(r"^.*? hazard detected\. ")
_HANDLE = re.compile(r" 0x[0-9a-f]+(?:\[\])?")


def as_finding(hazard: Hazard) -> Found | None:
    """Those of images, and of a draw's vertices and indices. The checker layer judges all else in buffers, by bytes.

    Handles differ from run to run, and are left out so that equal findings are grouped.
    """
    what, *details = _HANDLE.sub("", hazard.message).strip().splitlines() or [""]
    if re.search(r"\bVkBuffer\b", what) and not _OF_DRAWS.search(hazard.message):
        return None
    why = next((line for line in details if "synchronization" in line), "")
    message = f"{_OPENING.sub('', what).strip()} {why}".strip().removesuffix(".")
    return Found(check="sync", message=f"{message} ({hazard.rule})")
