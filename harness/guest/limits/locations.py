"""How much of a device's limits a stage's inputs and outputs take."""

from collections.abc import Iterator

from ..module.linkage import Linkage
from ..module.tables.grammar import StorageClass

_LOCATIONS = {  # the limits on each stage's inputs and outputs
    "vertex": ("maxVertexInputAttributes", "maxVertexOutputComponents"),
    "tessellation control": (
        "maxTessellationControlPerVertexInputComponents",
        "maxTessellationControlPerVertexOutputComponents",
    ),
    "tessellation evaluation": (
        "maxTessellationEvaluationInputComponents",
        "maxTessellationEvaluationOutputComponents",
    ),
    "geometry": ("maxGeometryInputComponents", "maxGeometryOutputComponents"),
    "mesh": ("maxMeshOutputComponents", "maxMeshOutputComponents"),
    "fragment": ("maxFragmentInputComponents", "maxFragmentOutputAttachments"),
}


def locations_needed(stage: str, linkage: Linkage) -> Iterator[tuple[StorageClass, str, int]]:
    """For the inputs and then the outputs, the limit's name and the amount."""
    for storage, name in zip((StorageClass.Input, StorageClass.Output), _LOCATIONS.get(stage, ()), strict=False):
        ends = (at + 1 + (part.size > 16) for each in linkage.located(storage) for at, part in each.locations())
        yield storage, name, max(ends, default=0) * (4 if name.endswith("Components") else 1)
