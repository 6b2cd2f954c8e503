"""What a shader has too much of.

The findings are tentative. They count only where the validation layer, or the `kernels` runner, names the same limit:
those two see the pipeline's layout, and a shader alone does not tell all.
"""

import functools
import hashlib
import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..module.binary import body_digest, read_module
from ..module.entries import EntryPoint, entry_points
from ..module.interface import Interface
from ..module.linkage import Linkage
from ..module.reflect import reflect
from ..module.tables.grammar import Op
from ..protocol.checks import DEBUG_MODULES, Found
from ..protocol.tests import CHANNEL
from ..protocol.wire import emit
from .locations import locations_needed
from .source import Source, Spot

PROFILE = "HARNESS_PROFILE"  # the variable that names the profile's folder
LIMITS_FILE = "limits.json"  # in that folder: the limits by name, those with three axes as NAME[0] and so on
_PIPELINE, _LAYOUT = "vkCreateComputePipelines", "vkCreatePipelineLayout"
_DESCRIPTORS = {
    "StorageBuffers": ("storage buffers", "STORAGE_BUFFER"),
    "UniformBuffers": ("uniform buffers", "UNIFORM_BUFFER"),
    "StorageImages": ("storage images", "STORAGE_IMAGE", "STORAGE_TEXEL_BUFFER"),
    "SampledImages": ("sampled images", "SAMPLED_IMAGE", "COMBINED_IMAGE_SAMPLER", "UNIFORM_TEXEL_BUFFER"),
    "InputAttachments": ("input attachments", "INPUT_ATTACHMENT"),
    "Samplers": ("samplers", "SAMPLER", "COMBINED_IMAGE_SAMPLER"),
}


class _Need(NamedTuple):
    limit: str
    amount: int
    command: str
    words: str
    find: Callable[[Source], Spot]


def read_limits(folder: str) -> dict[str, int]:
    return dict(json.loads(Path(folder, LIMITS_FILE).read_bytes()))


def excesses(
    code: bytes, entry: str | None, constants: Mapping[int, bytes], limits: Mapping[str, int], twins: str | None
) -> Iterator[Found]:
    """`twins` is the folder of modules with debug information."""
    for each in entry_points(code):
        if entry in (None, each.name):
            interface = reflect(code, constants, each.name, each.stage)
            needs = (*_of_the_workgroup(interface), *_of_the_layout(interface, limits), *_of_the_locations(code, each))
            if over := [need for need in needs if need.amount > limits.get(need.limit, math.inf)]:
                yield from _located(code, interface, over, constants, limits, twins)


def _located(
    code: bytes,
    interface: Interface,
    over: list[_Need],
    constants: Mapping[int, bytes],
    limits: Mapping[str, int],
    twins: str | None,
) -> Iterator[Found]:
    module, sha256 = read_module(code), hashlib.sha256(code).hexdigest()
    twin = Path(twins, f"{sha256}.spv") if twins else None
    source = Source(read_module(twin.read_bytes()) if twin and twin.exists() else module, interface.entry, constants)
    for need in over:
        spot = need.find(source)
        yield Found(
            check="limits",
            message=f"{need.command}: the shader has {need.words}, and {need.limit} is {limits[need.limit]}{spot.note}",
            file=spot.file,
            line=spot.line,
            variable=spot.variable or need.limit.partition("[")[0],
            function=spot.function,
            instruction=spot.instruction,
            tentative=True,
            sha256=sha256,
            body=body_digest(code),
            name=next((each.text(0) for each in module.declarations if each.op == Op.String), ""),
        )


def tell_excesses(code: bytes, constants: Mapping[int, bytes]) -> None:
    """For a runner that makes no pipeline over a limit, so that the profile layer never sees the shader."""
    if (folder := os.environ.get(PROFILE)) and CHANNEL in os.environ:
        for found in excesses(code, None, constants, read_limits(folder), os.environ.get(DEBUG_MODULES)):
            emit(found)


def _of_the_workgroup(interface: Interface) -> Iterator[_Need]:
    if interface.stage != "compute":
        return
    size, invocations = " x ".join(map(str, interface.local_size)), math.prod(interface.local_size)
    words = f"{invocations} invocations in a workgroup ({size})"
    yield _Need("maxComputeWorkGroupInvocations", invocations, _PIPELINE, words, Source.workgroup)
    for axis, length in enumerate(interface.local_size):
        yield _Need(f"maxComputeWorkGroupSize[{axis}]", length, _PIPELINE, f"a workgroup of {size}", Source.workgroup)
    shared = interface.shared_bytes
    yield _Need("maxComputeSharedMemorySize", shared, _PIPELINE, f"{shared} bytes of shared memory", Source.shared)


def _of_the_locations(code: bytes, entry: EntryPoint) -> Iterator[_Need]:
    for storage, limit, amount in locations_needed(entry.stage, Linkage(code, entry)):
        words = f"{amount} {storage.name.lower()} {'components' if limit.endswith('Components') else 'locations'}"
        find = functools.partial(Source.passed, storage=storage, stage=entry.stage)
        for name in (limit, "maxColorAttachments")[: 1 + (limit == "maxFragmentOutputAttachments")]:
            yield _Need(name, amount, "vkCreateGraphicsPipelines", words, find)


def _of_the_layout(interface: Interface, limits: Mapping[str, int]) -> Iterator[_Need]:
    pushed = interface.push.size
    yield _Need("maxPushConstantsSize", pushed, _LAYOUT, f"{pushed} bytes of push constants", Source.pushed)
    bindings = list({(each.set, each.binding): each for each in interface.bindings}.values())
    if bindings:
        last = bindings[-1]
        words = f"{last.set + 1} descriptor sets"
        yield _Need("maxBoundDescriptorSets", last.set + 1, _LAYOUT, words, _binding(last.set, last.binding))
    for each in (each for each in bindings if each.descriptor == "UNIFORM_BUFFER"):
        words, find = f"a uniform block of {each.block.size} bytes", _binding(each.set, each.binding)
        yield _Need("maxUniformBufferRange", each.block.size, "vkUpdateDescriptorSets", words, find)
    for name, (plural, *kinds) in _DESCRIPTORS.items():
        limit = f"maxPerStageDescriptor{name}"
        chosen = [each for each in bindings if each.descriptor in kinds]
        total, so_far = sum(each.count for each in chosen), 0
        for each in chosen:
            if (so_far := so_far + each.count) > limits.get(limit, math.inf):
                yield _Need(limit, total, _LAYOUT, f"{total} {plural}", _binding(each.set, each.binding))
                break


def _binding(set: int, binding: int) -> Callable[[Source], Spot]:
    return lambda source: source.binding(set, binding)
