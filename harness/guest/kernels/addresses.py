"""Buffers' addresses.

A case's values are worked out before any buffer exists, so `address` gives a stand-in, on which offsets can be added.
It becomes the true address on the way to the device, and turns back on the way from it.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..module.interface import Array, Block, Pointer, Scalar, Type
from .scope import CaseError, among, spelt_out

_FIRST = 0x7ADD_0000_8000_0000  # its high half grows by one for each buffer
_NEAR = 4096  # an address this far outside a buffer still counts as its
_CALL = re.compile(r"""\baddress\(\s*['"](\w+)['"]""")


def _leaves(kind: Type, value: Any, label: str) -> Iterator[tuple[Scalar, str, Any, Any]]:
    """Each 64-bit integer that the value spells out as text: its type, its member, its container and its key there."""
    parts: list[tuple[Type, str, Any]] = []
    if isinstance(kind, Block) and isinstance(value, dict):
        parts = [(each.type, each.name, each.name) for each in kind.members if each.name in value]
        if not parts and len(kind.members) == 1:
            yield from _leaves(kind.members[0].type, value, label)
    elif isinstance(kind, Array) and isinstance(value, list):
        parts = [(kind.element, label, index) for index in range(len(value))]
    for part, name, key in parts:
        if not isinstance(value[key], str):
            yield from _leaves(part, value[key], name)
        elif isinstance(part, Scalar) and part.dtype == "uint64":
            yield part, name, value, key


def pointed_at(block: Block, value: Any, buffers: Collection[str]) -> Iterator[tuple[str, str, int]]:
    """The buffers whose addresses the value holds, each with its member and the id of its pointer type, or 0."""
    for kind, member, container, key in _leaves(block, spelt_out(value), ""):
        for name in (name for name in (container[key], *_CALL.findall(container[key])) if name in buffers):
            yield name, member, kind.id if isinstance(kind, Pointer) else 0


class Addresses:
    def __init__(self, buffers: Collection[str]) -> None:
        self._stand_ins = {name: _FIRST + (number << 32) for number, name in enumerate(buffers)}
        self.taken: set[str] = set()

    def __call__(self, name: str) -> int:
        if not isinstance(name, str):
            raise CaseError("`address` takes a buffer's name in quotes, as in address('x')")
        if name not in self._stand_ins:
            raise CaseError(f'address: the case has no buffer "{name}"; {among(name, self._stand_ins)}')
        self.taken.add(name)
        return self._stand_ins[name]

    def filled_in(self, block: Block, value: Any) -> Any:
        """A copy in which a buffer's name, where the block has an address, has become that address."""
        value = _copied(spelt_out(value))
        for _, _, container, key in _leaves(block, value, ""):
            if container[key] in self._stand_ins:
                container[key] = self(container[key])
        return value

    def relocation(self, placed: Mapping[str, tuple[int, int]]) -> "Relocation":
        """`placed` has the true address and the size of each buffer that was taken."""
        return Relocation([(self._stand_ins[name], address, size) for name, (address, size) in placed.items()])


def _copied(value: Any) -> Any:
    """Unlike deepcopy, it parts what YAML's aliases share."""
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return list(map(_copied, value)) if isinstance(value, list) else value


class Relocation:
    """An address may lie at any multiple of four bytes, since some shaders keep one as two words."""

    def __init__(self, moves: list[tuple[int, int, int]]) -> None:
        self._moves = moves

    def to_device(self, data: bytes) -> bytes:
        if not self._moves:
            return data
        changed = bytearray(data)
        for stand_in, address, size in self._moves:
            for words, before in zip(_views(changed), _views(data), strict=True):
                _move(words, _near(before, stand_in, size), address - stand_in)
        return bytes(changed)

    def from_device(self, data: bytes, models: Iterable[bytes]) -> bytes:
        """Only where one of the models has an address: any number may look like a true one."""
        if not self._moves:
            return data
        changed, models = bytearray(data), list(models)
        for phase, words in enumerate(_views(changed)):
            places = np.zeros(len(words), bool)
            for model in models:
                for stand_in, _, size in self._moves:
                    places |= _near(_views(model)[phase], stand_in, size)
            for stand_in, address, size in self._moves:
                _move(words, places & _near(words, address, size), stand_in - address)
        return bytes(changed)


def _views(data: bytes | bytearray) -> list[NDArray[np.uint64]]:
    return [np.frombuffer(data, np.uint64, (len(data) - at) // 8, at) for at in (0, 4) if len(data) >= at + 8]


def _near(words: NDArray[np.uint64], start: int, size: int) -> NDArray[np.bool_]:
    return (words >= max(start - _NEAR, 0)) & (words <= start + size + _NEAR)


def _move(words: NDArray[np.uint64], chosen: NDArray[np.bool_], distance: int) -> None:
    words[chosen] += np.uint64(distance % (1 << 64))
