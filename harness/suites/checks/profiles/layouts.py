"""The two layouts of `vulkaninfo --json`. The newer is also that of Khronos's profile files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct, field

from harness.suites.checks.profiles.builtin import builtin
from harness.suites.checks.profiles.model import Memory, Profile
from harness.suites.checks.profiles.registry import providers, registry, required_features
from harness.suites.checks.profiles.values import BadProfile, Value, mask, more_generous, number, read_limits
from harness.text import suggest

_Structures = dict[str, dict[str, Any]]
_DEVICE_LOCAL, _HOST_VISIBLE = 1, 2
_DISCRETE = (2, "VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU")
_TILINGS = ("linearTilingFeatures", "optimalTilingFeatures", "bufferFeatures")
# What Vulkan 1.1 promises of subgroups: the basic operations, in compute shaders.
_LEAST_SUBGROUPS = {"subgroupSupportedStages": 0x20, "subgroupSupportedOperations": 0x1}


class _Capability(Struct):
    extensions: dict[str, Any] = {}
    features: _Structures = {}
    properties: _Structures = {}
    formats: dict[str, _Structures] = {}


class _Entry(Struct):
    api_version: str = field(name="api-version")
    capabilities: list[str | list[str]] = []  # of an inner list a device has any one, so none is certain
    profiles: list[str] = []


class _Profiles(Struct):
    capabilities: dict[str, _Capability]
    profiles: dict[str, _Entry]


class _Extension(Struct, rename="camel"):
    extension_name: str


class _Heap(Struct):
    flags: Any
    size: Any


class _Type(Struct, rename="camel"):
    heap_index: int
    property_flags: Any


class _Memory(Struct, rename="camel"):
    memory_heaps: list[_Heap]
    memory_types: list[_Type]


class _Devsim(Struct):
    properties: dict[str, Any] = field(name="VkPhysicalDeviceProperties")
    memory: _Memory | None = field(name="VkPhysicalDeviceMemoryProperties", default=None)
    extensions: list[_Extension] | None = field(name="ArrayOfVkExtensionProperties", default=None)
    formats: list[dict[str, Any]] = field(name="ArrayOfVkFormatProperties", default=[])


def from_devsim(top: dict[str, Any], name: str) -> Profile:
    """What vulkaninfo printed until 2022."""
    file = msgspec.convert(top, _Devsim)
    structures = {key: each for key, each in top.items() if key.startswith("VkPhysical") and isinstance(each, dict)}
    packed = int(number("apiVersion", file.properties.get("apiVersion"), "I"))
    version = _version(f"{packed >> 22}.{packed >> 12 & 0x3FF}")
    extensions = None if file.extensions is None else tuple(sorted(each.extension_name for each in file.extensions))
    stated = _stated(each for key, each in structures.items() if "Features" in key)
    return Profile(
        name=name,
        api_version=version,
        limits=_device_limits(structures.items()),
        features=_device_features(stated, version, extensions),
        extensions=extensions,
        formats=_formats({int(number("formatID", each.get("formatID"), "I")): each for each in file.formats}),
        memory=_memory(file.memory) if file.memory else _usual_memory(file.properties),
    )


def from_profiles(top: dict[str, Any], name: str, chosen: str | None) -> Profile:
    """A device's file says all that it has. A profile of Khronos's kind says what it adds to Vulkan's own promises."""
    file = msgspec.convert(top, _Profiles)
    if chosen is None and len(file.profiles) != 1:
        hint = f"name one as {name}#NAME: {', '.join(file.profiles)}" if file.profiles else None
        raise BadProfile(f"has {len(file.profiles)} profiles", hint)
    key = chosen or next(iter(file.profiles), "")
    parts = list(_capabilities(file, key, ()))
    version = _version(file.profiles[key].api_version)
    extensions = tuple(sorted({extension for part in parts for extension in part.extensions}))
    stated = _stated(each for part in parts for each in part.features.values())
    structures = [pair for part in parts for pair in part.properties.items()]
    device = next((each for _, each in structures if "deviceName" in each or "deviceType" in each), None)
    if device is None:
        least = builtin()["minimum-1.4" if version >= (1, 4) else "minimum"]
        features = {feature for feature, present in stated.items() if present} | required_features(version, extensions)
        return Profile(
            name=chosen or name,
            api_version=version,
            limits=least.limits | _LEAST_SUBGROUPS | _limits(structures),
            features=tuple(sorted(features)),
            extensions=extensions,
        )
    formats = {
        registry().constants[format]: members
        for part in parts
        for format, each in part.formats.items()
        for structure, members in each.items()
        if format in registry().constants and structure.startswith("VkFormatProperties")
    }
    return Profile(
        name=chosen or name,
        api_version=version,
        limits=_device_limits(structures),
        features=_device_features(stated, version, extensions),
        extensions=extensions,
        formats=_formats(formats),
        memory=_usual_memory(device),
    )


def _capabilities(file: _Profiles, name: str, within: tuple[str, ...]) -> Iterator[_Capability]:
    if name not in file.profiles:
        if within:
            raise BadProfile(f"{within[-1]} builds on {name}, which is not in the file", "copy it into the file")
        raise BadProfile(f'has no profile "{name}"', suggest(name, file.profiles))
    for base in file.profiles[name].profiles:
        if base not in within:
            yield from _capabilities(file, base, (*within, name))
    for part in file.profiles[name].capabilities:
        if isinstance(part, str):
            if part not in file.capabilities:
                raise BadProfile(f'{name} needs the capabilities "{part}", which are not in the file')
            yield file.capabilities[part]


def _version(text: str) -> tuple[int, int]:
    if not (found := re.match(r"1\.(\d{1,3})\b", text)):
        raise BadProfile(f'"{text}" is no version of Vulkan')
    return 1, int(found[1])


def _limits(structures: Iterable[tuple[str, dict[str, Any]]]) -> dict[str, Value]:
    limits: dict[str, Value] = {}
    for structure, members in structures:
        if structure == "VkPhysicalDeviceSubgroupProperties":
            members = {f"subgroup{name[:1].upper()}{name[1:]}": value for name, value in members.items()}
        elif not re.search(r"Properties(KHR|EXT)?$", structure):  # a vendor's limit may have the name of another
            continue
        for inner in (members, members.get("limits"), members.get("sparseProperties")):
            for name, value in read_limits(inner if isinstance(inner, dict) else {}).items():
                limits[name] = more_generous(name, limits.get(name, value), value)
    return limits


def _device_limits(structures: Iterable[tuple[str, dict[str, Any]]]) -> dict[str, Value]:
    if not (limits := _limits(structures)):
        raise BadProfile("gives none of the device's limits")
    return limits


def _stated(structures: Iterable[Mapping[str, Any]]) -> dict[str, bool]:
    known, stated = {each.name for each in registry().features}, dict[str, bool]()
    for members in structures:
        for name in members.keys() & known:
            stated[name] = bool(number(name, members[name], "I")) or stated.get(name, False)
    return stated


def _device_features(
    stated: Mapping[str, bool], version: tuple[int, int], extensions: tuple[str, ...] | None
) -> tuple[str, ...]:
    """An older vulkaninfo leaves features out. The device is taken to have those whose extension it has."""
    offered = providers(version, extensions)
    sources: dict[str, set[str]] = {}
    for each in registry().features:
        sources.setdefault(each.name, set()).update(each.providers)
    likely = required_features(version, extensions or ())
    likely |= {name for name, all in sources.items() if offered & ({p for p in all if p.startswith("VK_")} or all)}
    return tuple(sorted(name for name in sources if stated.get(name, name in likely)))


def _formats(formats: Mapping[int, Mapping[str, Any]]) -> tuple[tuple[int, int, int, int], ...] | None:
    rows = []
    for format, members in sorted(formats.items()):
        linear, optimal, buffer = (mask(name, members.get(name, 0)) & 0x7FFFFFFF for name in _TILINGS)
        rows.append((format, linear, optimal, buffer))
    return tuple(rows) or None


def _usual_memory(properties: Mapping[str, Any]) -> Memory:
    """The newer layout says nothing of memory."""
    if properties.get("deviceType") not in _DISCRETE:
        return Memory()
    return Memory(separate=True, window=builtin()["discrete"].memory.window)


def _memory(memory: _Memory) -> Memory:
    sizes = [int(number("a heap's size", heap.size)) for heap in memory.memory_heaps]
    largest: dict[int, int] = {}
    for each in memory.memory_types:
        if not 0 <= each.heap_index < len(sizes):
            raise BadProfile(f"a memory type lies in heap {each.heap_index}, and there are {len(sizes)} heaps")
        kind = mask("propertyFlags", each.property_flags) & (_DEVICE_LOCAL | _HOST_VISIBLE)
        largest[kind] = max(largest.get(kind, 0), sizes[each.heap_index])
    window = largest.get(_DEVICE_LOCAL | _HOST_VISIBLE, 0)
    if _DEVICE_LOCAL in largest and _HOST_VISIBLE in largest:
        return Memory(
            separate=True, device_heap=largest[_DEVICE_LOCAL], host_heap=largest[_HOST_VISIBLE], window=window
        )
    return Memory(device_heap=max(sizes, default=None))
