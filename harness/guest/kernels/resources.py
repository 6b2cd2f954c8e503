"""A case's buffers, images and samplers on the device."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np
import vulkan as vk
from numpy.typing import NDArray

from ..protocol.checks import POISON
from ..vk.device import ADDRESSED, Device
from ..vk.images import Image, check_format, check_limit
from .addresses import Addresses
from .content import Content
from .guards import Guarded
from .samplers import Samplings

_BUFFER_USAGES = {
    "UNIFORM_TEXEL_BUFFER": vk.VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT,
    "STORAGE_TEXEL_BUFFER": vk.VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT,
    "attribute": vk.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
    "indices": vk.VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
}
_ABILITIES = {
    "UNIFORM_TEXEL_BUFFER": "uniform texel buffers",
    "STORAGE_TEXEL_BUFFER": "storage texel buffers",
    "SAMPLED_IMAGE": "sampled images",
    "COMBINED_IMAGE_SAMPLER": "sampled images",
    "STORAGE_IMAGE": "storage images",
    "target": "color targets",
    "depth": "depth targets",
}

Arrays = dict[str, NDArray[Any]]


class Resources:
    """Each name has one buffer or image, or as many as its `count`."""

    def __init__(
        self,
        device: Device,
        owner: ExitStack,
        contents: Mapping[str, Content],
        addresses: Addresses,
        samplings: Samplings,
    ) -> None:
        self.contents, self.samplings = contents, samplings
        self.buffers: dict[str, list[Guarded]] = {}
        self.images: dict[str, list[Image]] = {}
        for number, (name, content) in enumerate(contents.items()):
            parts, abilities = _parts(content, content.initial), list(_abilities(content, samplings))
            if content.texels and (extent := content.texels.extent):
                sizes = [_parts(content, level)[0].nbytes for level in (content.initial, *content.levels)]
                format = content.texels.format.vulkan
                self.images[name] = [Image(device, owner, format, extent, sizes, abilities) for _ in parts]
                continue
            if content.texels and abilities:
                check_format(device, content.texels.format.vulkan, abilities, image=False)
                check_limit(device, "maxTexelBufferElements", len(parts[0]))
            usage = sum({_BUFFER_USAGES.get(use.role, 0) for use in content.uses})
            usage |= ADDRESSED * (name in addresses.taken)
            labels = [f"{name}[{index}]" for index in range(content.count)] or [name]
            self.buffers[name] = [
                Guarded(device, owner, *each, number, usage) for each in zip(labels, parts, strict=True)
            ]
        self.relocation = addresses.relocation({name: self.buffers[name][0].place() for name in addresses.taken})

    def fill(self, *, unwritten: bool = False, instead: Arrays | None = None) -> None:
        """Under `unwritten`, what has no content of its own looks to the checks like new device memory."""
        for name, content in self.contents.items():
            levels = [_parts(content, each) for each in ((instead or {}).get(name, content.initial), *content.levels)]
            for index, first in enumerate(levels[0]):
                data = first.tobytes()
                if unwritten and content.spec.poisoned and not (content.texels and content.texels.format.is_depth):
                    data = np.full(-(-len(data) // 4), POISON, np.uint32).tobytes()[: len(data)]
                if name in self.images:
                    self.images[name][index].write([data, *(level[index].tobytes() for level in levels[1:])])
                else:
                    self.buffers[name][index].fill(self.relocation.to_device(data))

    def read(self) -> tuple[Arrays, list[str]]:
        """What they hold, and what happened to the guard zones."""
        arrays, trespasses = {}, []
        for name, content in self.contents.items():
            if name in self.images:
                data = b"".join(each.read() for each in self.images[name])
            else:
                found = [each.read() for each in self.buffers[name]]
                trespasses += [line for _, lines in found for line in lines]
                models = (
                    content.stored(each).tobytes() for each in (content.initial, content.expected) if each is not None
                )
                data = self.relocation.from_device(b"".join(part for part, _ in found), models)
            arrays[name] = content.seen(data)
        return arrays, trespasses


def _parts(content: Content, array: NDArray[Any]) -> list[NDArray[Any]]:
    stored = content.stored(array)
    return list(stored) if content.count else [stored]


def _abilities(content: Content, samplings: Samplings) -> Iterator[str]:
    """What its format must be able to do."""
    for use in (use for use in content.uses if use.role in _ABILITIES):
        yield _ABILITIES[use.role]
        if use.role.startswith("STORAGE") and use.image and not use.image.format:
            yield f"{'writes' if use.written else 'reads'} with no declared format"
        if any(samplings[each].linear and not each.compare for each in use.samplers):
            yield "linear filtering"
