"""Writes a case in the format of the `kernels` runner. Replays and the final port both get theirs from here."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.guest.module.interface import Array, Scalar, Type
from harness.guest.protocol.capture import Sampler
from harness.runs.shrink.case import CannotReplay, Case, Held

PYTHON = "cases.py"
_LOADER = """from pathlib import Path

import numpy as np


def level(name):
    return np.load(Path(__file__).with_name(name))


def with_addresses(name, addresses):
    words = level(name)
    for index, address in addresses.items():
        words[index] = address
    return words
"""
_MOST_SPELT_OUT = 64  # elements; a longer array goes into a file
_ADDRESSES = {"REPEAT": "repeat", "MIRRORED_REPEAT": "mirror", "CLAMP_TO_EDGE": "clamp", "CLAMP_TO_BORDER": "border"}
_BORDERS = {"TRANSPARENT_BLACK": "transparent", "OPAQUE_BLACK": "black", "OPAQUE_WHITE": "white"}


class KernelCase:
    """`keys` are those of the case, but for its name and its module. `files` go beside its file."""

    def __init__(self, case: Case, *, readable: bool = False) -> None:
        self._case, self._readable = case, readable
        self.files: dict[str, bytes] = {}
        self._addresses: dict[str, list[int]] = {}  # for each buffer, the 64-bit words that are one
        program, interface, used = case.program, case.program.interface, case.used
        samplers: dict[Sampler, str] = {}
        bind: dict[str, list[str]] = {}
        for slot in program.slots:
            elements = program.bound[slot]
            names = [each.name for each in elements if each.name]
            names += [samplers.setdefault(e.sampler, f"_sampler{len(samplers)}") for e in elements if e.sampler]
            bind[f"{slot[0]}.{slot[1]}".removeprefix("0.")] = names
        unique = len({each.name for each in interface.constants}) == len(interface.constants)
        keys = {
            "entry": program.entry.replace("{", "{{").replace("}", "}}") if program.entry != "main" else None,
            "groups": list(program.groups),
            "spec": {
                (unique and each.name) or str(each.id): self._unpack(each.type, program.constants[each.id], 0)
                for each in interface.constants
                if each.id in program.constants
            },
            "push": self._unpack(interface.push, program.push, 0),
            "bind": bind,
            "buffers": {name: self._array(name, each) for name, each in used.items() if not each.image},
            "images": {name: self._array(name, each) for name, each in used.items() if each.image},
            "samplers": {name: _sampler(each) for each, name in samplers.items()},
        }
        self.keys: dict[str, Any] = {key: value for key, value in keys.items() if value}

    def entry_of(self, name: str) -> dict[str, Any]:
        found: dict[str, Any] = self.keys["images" if self._case.held[name].image else "buffers"][name]
        return found

    def expect(self, name: str, data: bytes) -> None:
        held = self._case.held[name]
        self.entry_of(name).update(self._content(held.seen(data), held, f"{name}.expected", "expect", "expect_file"))

    def as_captured(self, name: str, data: bytes) -> bytes:
        """What a buffer holds after a run, with the test's own addresses in place of the runner's."""
        if not (at := self._addresses.get(name)):
            return data
        words = np.frombuffer(data, np.uint64).copy()
        words[at] = np.frombuffer(self._case.held[name].data, np.uint64)[at]
        return words.tobytes()

    def _array(self, name: str, held: Held) -> dict[str, Any]:
        if pointers := self._pointers(held):
            self.files[PYTHON] = _LOADER.encode()
            self._addresses[name], file = list(pointers), self._file(name, np.frombuffer(held.data, np.uint64))
            listed = ", ".join(f"{index}: {text}" for index, text in pointers.items())
            return {"type": "uint64", "make": f"with_addresses('{file}', {{{listed}}})"}
        keys: dict[str, Any] = {"format": held.format.name} if held.format else {"type": held.dtype}
        keys |= {"shape": list(held.shape()), **self._content(held.seen(), held, name, "values", "file")}
        for number, data in enumerate(held.levels, 1):
            self.files[PYTHON] = _LOADER.encode()
            file = self._file(f"{name}.level{number}", held.seen(data).reshape(held.shape(number)))
            keys.setdefault("levels", []).append(f"level('{file}')")
        return keys

    def _content(self, values: NDArray[Any], held: Held, stem: str, inline: str, filed: str) -> Mapping[str, Any]:
        if self._readable and values.size <= _MOST_SPELT_OUT and np.isfinite(values).all():
            return {inline: np.array([_number(each) for each in values], object).reshape(held.shape()).tolist()}
        return {filed: self._file(stem, values.reshape(held.shape()))}

    def _file(self, stem: str, values: NDArray[Any]) -> str:
        np.save(stream := io.BytesIO(), values)
        self.files[f"{stem}.npy"] = stream.getvalue()
        return f"{stem}.npy"

    def _pointers(self, held: Held) -> dict[int, str]:
        """An expression for each word of the buffer that is an address."""
        starts = [each.address for each in self._case.used.values() if each.address]
        if not starts or held.format or len(held.data) % 8:
            return {}
        words = np.frombuffer(held.data, np.uint64)
        ends = (each.address + len(each.data) for each in self._case.used.values() if each.address)
        near = np.flatnonzero((words >= min(starts)) & (words < max(ends)))
        return {int(index): text for index in near if (text := self._address(int(words[index])))}

    def _address(self, number: int) -> str | None:
        for name, each in self._case.used.items():
            if each.address and 0 <= number - each.address < len(each.data):
                return f"address('{name}') + {number - each.address}"
        return None

    def _unpack(self, kind: Type, data: bytes, offset: int) -> Any:
        if isinstance(kind, Array):
            return [self._unpack(kind.element, data, offset + index * kind.stride) for index in range(kind.count or 0)]
        if not isinstance(kind, Scalar):
            return {each.name: self._unpack(each.type, data, offset + each.offset) for each in kind.members}
        own = data[offset : offset + kind.size].ljust(kind.size, b"\0")
        if kind.dtype == "bool":
            return any(own)
        try:
            value = np.frombuffer(own, kind.dtype)[0]
        except TypeError:
            raise CannotReplay(f"a case has no constants of the type {kind.dtype}") from None
        return (kind.dtype == "uint64" and self._address(int(value))) or _number(value)


def _number(value: Any) -> int | float | str:
    """A float gets the fewest digits that tell it from its neighbours."""
    if value.dtype.kind != "f":
        return int(value)
    return float(str(value)) if np.isfinite(value) else str(value)


def _sampler(sampler: Sampler) -> dict[str, Any]:
    """A compute shader names its level of detail, and at level 0 the filter is that for magnifying."""
    try:
        keys = {
            "filter": {"NEAREST": "nearest", "LINEAR": "linear"}[sampler.mag_filter],
            "mipmap": "nearest" if sampler.unnormalized else sampler.mipmap.lower(),
            "address": [_ADDRESSES[each] for each in sampler.address[: 2 if sampler.unnormalized else 3]],
            "border": _BORDERS[sampler.border.partition("_")[2]],
            "compare": sampler.compare and sampler.compare.lower(),
            "unnormalized": sampler.unnormalized,
        }
    except KeyError as error:
        raise CannotReplay(f"a case has no sampler with {error.args[0]}") from None
    return {key: value for key, value in keys.items() if value}
