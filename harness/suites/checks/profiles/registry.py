"""Where Vulkan's structures keep each limit and feature. `scripts/generate-profile-table` writes the table."""

import functools
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec


class Limit(NamedTuple):
    name: str  # several structures may have it
    structure: int  # the sType
    offset: int
    type: Literal["I", "i", "Q", "f"]  # as in Python's `struct`
    length: int
    rule: Literal["most", "least", "range", "mask"]


class Feature(NamedTuple):
    name: str
    structure: int
    offset: int
    providers: tuple[str, ...]  # the versions and the extensions that have the structure


class Registry(msgspec.Struct, frozen=True):
    limits: tuple[Limit, ...]
    features: tuple[Feature, ...]
    required: dict[str, tuple[str, ...]]  # the features that come with a version or an extension
    constants: dict[str, int]  # formats, and the bits of masks


@functools.cache
def registry() -> Registry:
    return msgspec.json.decode(Path(__file__).with_name("registry.json").read_bytes(), type=Registry)


def providers(api_version: tuple[int, int], extensions: Collection[str] | None) -> set[str]:
    if extensions is None:
        extensions = [name for each in registry().features for name in each.providers if name.startswith("VK_")]
    return {*(f"1.{minor}" for minor in range(api_version[1] + 1)), *extensions}


def required_features(api_version: tuple[int, int], extensions: Collection[str]) -> set[str]:
    return {name for provider in providers(api_version, extensions) for name in registry().required.get(provider, ())}
