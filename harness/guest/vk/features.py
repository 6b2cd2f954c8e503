"""What a device offers, and what must be enabled to use it, by the tables from Vulkan's registry."""

import functools
import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ..module.tables.registry import DEPENDS, FEATURE_STRUCTURES

VERSIONS = ("1.0", "1.1", "1.2", "1.3", "1.4")
# Robust access would hide a write out of bounds; the others change how memory has to be set up.
_LEFT_OFF = ("robust", "Robust", "protectedMemory", "Protected", "CaptureReplay", "MultiDevice")
_RATES = "VK_KHR_fragment_shading_rate"


class Structure(NamedTuple):
    """A structure of booleans in the chain of VkPhysicalDeviceFeatures2."""

    name: str
    type: int
    providers: list[str]
    members: list[str]


class Way(NamedTuple):
    """One way in which a device can have something."""

    provider: str  # a version of Vulkan, or an extension
    feature: str = ""  # or a property

    def __str__(self) -> str:
        return self.feature or (f"Vulkan {self.provider}" if self.provider in VERSIONS else self.provider)


_STRUCTURES = [Structure(name, row[0], row[1].split(), row[2].split()) for name, row in FEATURE_STRUCTURES.items()]


def read_ways(text: str) -> list[Way]:
    return [Way(*word.split(":")) for word in text.split()]


@functools.cache
def ways_to(feature: str) -> list[Way]:
    """A vendor's older feature of the same name is another feature, so it counts only if there is no other."""
    ways = [Way(provider, feature) for each in _STRUCTURES if feature in each.members for provider in each.providers]
    if any(way.provider in VERSIONS for way in ways):
        promoted = [each for each in _STRUCTURES if feature in each.members and set(each.providers) & set(VERSIONS)]
        ways = [way for way in ways if any(way.provider in each.providers for each in promoted)]
    else:
        ways = [way for way in ways if way.provider.startswith("VK_KHR_")] or ways
    return sorted(set(ways))


class Features:
    """`query` gives the members of a structure that are true. `properties` names the properties that are."""

    def __init__(
        self,
        version: str,
        extensions: Collection[str],
        properties: Collection[str],
        query: Callable[[Structure], Collection[str]],
    ) -> None:
        self.version, self._versions = version, set(VERSIONS[: VERSIONS.index(version) + 1])
        self._providers, self._properties = {*self._versions, *extensions}, properties
        # Only what is asked for is queried: a validation layer objects to a structure that is newer than itself.
        self._query, self._answers = query, dict[str, Collection[str]]()

    def has(self, name: str) -> bool:
        """Whether it has the feature, the property or the extension."""
        return name in self._providers or name in self._properties or self.find(ways_to(name)) is not None

    def find(self, ways: Iterable[Way]) -> Way | None:
        """The first that the device has."""
        return next(filter(self._offers, ways), None)

    def _offers(self, way: Way) -> bool:
        if way.provider not in self._providers:
            return False
        holders = (each for each in _STRUCTURES if way.provider in each.providers and way.feature in each.members)
        return not way.feature or way.feature in self._properties or any(way.feature in self._true(s) for s in holders)

    def _true(self, structure: Structure) -> Collection[str]:
        if structure.name not in self._answers:
            self._answers[structure.name] = self._query(structure)
        return self._answers[structure.name]

    def extensions_for(self, ways: Iterable[Way]) -> frozenset[str]:
        """The extensions to enable, with those that they depend on."""
        pending = [way.provider for way in ways]
        for name in pending:
            choices = [set(choice.split()) for choice in DEPENDS.get(name, ())]
            possible = [choice - self._versions for choice in choices if choice <= self._providers]
            pending += min(possible, key=len, default=set()).difference(pending)
        return frozenset(pending) - self._versions

    def to_enable(self, extensions: Collection[str]) -> list[tuple[Structure, set[str]]]:
        """The chain for a device with these extensions, and in each link the features that are on."""
        chain = []
        for each in _STRUCTURES:
            if self._versions.isdisjoint(each.providers):
                wanted = any(provider in extensions for provider in each.providers)
            else:  # from 1.2 on, one structure for each version stands for those of the extensions that it took in
                wanted = self.version == "1.1" or bool(re.fullmatch(r"(Vulkan\d+)?Features", each.name))
            if wanted:
                on = {name for name in self._true(each) if not any(word in name for word in _LEFT_OFF)}
                if each.name == "Vulkan12Features" and "VK_EXT_buffer_device_address" in extensions:
                    on.discard("bufferDeviceAddress")  # Vulkan forbids the two together
                if _RATES not in extensions:
                    on.discard("primitiveFragmentShadingRateMeshShader")
                chain.append((each, on))
        return chain
