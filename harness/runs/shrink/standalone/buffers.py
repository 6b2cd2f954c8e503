"""The dispatch's buffers. Ranges that overlap share one buffer, so that they alias as they did."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from harness.guest.protocol.capture import BufferRange, Descriptor
from harness.runs.shrink.standalone.arrays import array, block_array, common_type
from harness.runs.shrink.standalone.c_text import enumerant
from harness.runs.shrink.standalone.draft import Draft
from harness.runs.shrink.standalone.elements import format_of
from harness.runs.shrink.standalone.fault import Fault

_ANY_ALIGNMENT = 256  # no device asks for more


class Place(NamedTuple):
    buffer: str
    offset: int


def add_buffers(draft: Draft) -> dict[BufferRange, Place]:
    dispatch, places = draft.fault.dispatch, dict[BufferRange, Place]()
    usages: dict[BufferRange, set[str]] = {}
    for descriptor in dispatch.descriptors:
        if descriptor.buffer:
            usages.setdefault(descriptor.buffer, set()).add(descriptor.type)
    for addressed in dispatch.addressed:
        usages.setdefault(addressed, set()).update(("STORAGE_BUFFER", "SHADER_DEVICE_ADDRESS"))
    for group in _overlapping(list(usages)):
        start = group[0].offset
        content = bytearray(max(each.offset + each.size for each in group) - start)
        for each in group:
            content[each.offset - start : each.offset - start + each.size] = draft.fault.blobs[each.before]
        stem = draft.names.stem(draft.fault.name_of(group[0]))
        data = draft.add_array(f"before_{stem}", bytes(content), partial(_written, draft, group))
        usage = " | ".join(sorted({enumerant("BUFFER_USAGE", f"{use}_BIT") for each in group for use in usages[each]}))
        draft.creations.append(f"VkBuffer buffer_{stem} = make_buffer({len(content)}, {usage}, NULL);")
        draft.uploads.append(f"write_buffer(buffer_{stem}, {data}, {len(content)});")
        places |= {each: Place(f"buffer_{stem}", each.offset - start) for each in group}
    return places


def _overlapping(ranges: list[BufferRange]) -> list[list[BufferRange]]:
    groups: list[list[BufferRange]] = []
    end = (-1, 0)
    for each in sorted(ranges, key=lambda each: (each.memory, each.offset)):
        if (each.memory, each.offset) >= end:
            groups.append([])
        groups[-1].append(each)
        end = max(end, (each.memory, each.offset + each.size))
    return groups


def element_type(fault: Fault, ranges: Sequence[BufferRange]) -> str:
    """Empty where they have several. A checked range knows best: words may hold packed halves."""
    blocks = [binding.block for each in ranges for _, binding in fault.bindings_of(each)]
    checked = [each.dtype for each in fault.outputs if each.of in ranges]
    return checked[0] if checked else common_type(blocks) or ""


def _written(draft: Draft, group: list[BufferRange], name: str, data: bytes) -> str:
    if format := format_of(group[0]):
        return array(name, data, format.stored.name)
    blocks = [binding.block for each in group for _, binding in draft.fault.bindings_of(each)]
    if len(blocks) == 1 and (len(blocks[0].members) > 1 or not common_type(blocks)):
        return block_array(name, data, blocks[0])
    return array(name, data, element_type(draft.fault, group))


def buffer_binding(draft: Draft, where: str, descriptor: Descriptor, range: BufferRange, place: Place) -> str:
    kind = "Texel" if range.format else "Uniform" if descriptor.type == "UNIFORM_BUFFER" else "Storage"
    if place.offset % _ANY_ALIGNMENT:
        limit = f"min{kind}BufferOffsetAlignment"
        draft.needs.condition(
            f"{place.offset} % properties.limits.{limit} == 0", f"a {limit} that divides {place.offset}"
        )
    if not range.format:
        draft.needs.limit({f"max{kind}BufferRange": range.size})
        return f"bind_buffer({where}, {place.buffer}, {place.offset}, {range.size});"
    format, feature = enumerant("FORMAT", range.format), enumerant("FORMAT_FEATURE", f"{descriptor.type}_BIT")
    draft.needs.condition(f"format_features({format}).bufferFeatures & {feature}", f"{feature} for {format}")
    if known := format_of(range):
        draft.needs.limit({"maxTexelBufferElements": range.size // known.size})
    return f"bind_texels({where}, make_texels({place.buffer}, {format}, {place.offset}, {range.size}));"


def relocations(draft: Draft, places: dict[BufferRange, Place]) -> Iterator[str]:
    """Whatever looks like an address in one of the buffers becomes the address of the same byte in the new one."""
    for name, data in draft.held.items():
        found = {}
        for target in draft.fault.dispatch.addressed:
            start, place = target.address or 0, places[target]
            for phase in (0, 4) if start else ():
                words = np.frombuffer(data[phase:], np.uint64, max(0, len(data) - phase) // 8)
                for index in np.flatnonzero((words >= start) & (words <= start + target.size)).tolist():
                    # An address just past one buffer may also be the first of the next.
                    if words[index] < start + target.size or phase + 8 * index not in found:
                        found[phase + 8 * index] = f"{place.buffer}, {place.offset + int(words[index]) - start}"
        yield from (f"put_address({name}, {at}, {found[at]});" for at in sorted(found))
