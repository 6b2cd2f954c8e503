"""The formats of texels, and the way between what a shader sees and what memory holds.

An array's last axis is that of the channels, in the order red, green, blue, alpha.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SUFFIXES = {"UNORM": "", "SNORM": "_snorm", "SRGB": "_srgb", "UINT": "ui", "SINT": "i", "SFLOAT": "f"}
_KINDS = {
    8: ("UNORM", "SNORM", "SRGB", "UINT", "SINT"),
    16: ("UNORM", "SNORM", "UINT", "SINT", "SFLOAT"),
    **dict.fromkeys((32, 64), ("UINT", "SINT", "SFLOAT")),
}
# Vulkan's names by those of GLSL, where it has one.
_NAMES = {
    **{
        f"{channels}{bits}{_SUFFIXES[kind]}": "".join(f"{each}{bits}" for each in channels.upper()) + f"_{kind}"
        for channels in ("rgba", "r", "rg", "rgb")
        for bits, kinds in _KINDS.items()
        for kind in kinds
    },
    "bgra8": "B8G8R8A8_UNORM",
    "bgra8_srgb": "B8G8R8A8_SRGB",
    "rgb10_a2": "A2B10G10R10_UNORM_PACK32",
    "rgb10_a2ui": "A2B10G10R10_UINT_PACK32",
    "r11f_g11f_b10f": "B10G11R11_UFLOAT_PACK32",
    "rgb565": "R5G6B5_UNORM_PACK16",
    "d16": "D16_UNORM",
    "d32f": "D32_SFLOAT",
}
# By their numbers as an Image Format of SPIR-V, from 1.
_DECLARED = (
    "rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16 r8 "
    "rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i r8i "
    "rgba32ui rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i"
)
_FLOAT_NOISE = 4 * float(np.finfo(np.float32).eps)
_UNWRITTEN = np.array(0x7FD40000, np.uint32).view(np.float32)  # a NaN whose payload fits the smallest float


@dataclass(frozen=True)
class Format:
    name: str
    vulkan: str  # without VK_FORMAT_

    def __str__(self) -> str:
        return self.name

    @cached_property
    def _fields(self) -> list[tuple[str, int]]:
        """Each channel's letter and bits, from the lowest address or bit."""
        found = [(letter, int(bits)) for letter, bits in re.findall(r"([RGBAD])(\d+)", self.vulkan.split("_")[0])]
        return found[::-1] if self._packed else found

    @cached_property
    def _places(self) -> list[int]:
        """Where each channel is among the fields."""
        return sorted(range(len(self._fields)), key=lambda place: "DRGBA".index(self._fields[place][0]))

    @cached_property
    def bits(self) -> NDArray[np.int64]:
        return np.array([self._fields[place][1] for place in self._places])

    @property
    def _packed(self) -> bool:
        return "_PACK" in self.vulkan

    @property
    def kind(self) -> str:
        return self.vulkan.split("_")[1]

    @property
    def channels(self) -> int:
        return len(self._fields)

    @property
    def size(self) -> int:
        return int(self.bits.sum()) // 8

    @property
    def is_depth(self) -> bool:
        return self.vulkan.startswith("D")

    @property
    def normalized(self) -> bool:
        return self.kind in ("UNORM", "SNORM", "SRGB")

    @property
    def stored(self) -> np.dtype[Any]:
        """The type of a channel in memory, or of a whole texel where the channels are packed."""
        letter = "u" if self._packed else {"SFLOAT": "f", "SNORM": "i", "SINT": "i"}.get(self.kind, "u")
        return np.dtype(f"{letter}{self.size if self._packed else self.size // self.channels}")

    @property
    def seen(self) -> np.dtype[Any]:
        """The type of a channel in a shader."""
        return np.dtype({"UINT": "u", "SINT": "i"}.get(self.kind, "f") + ("8" if self.bits[0] == 64 else "4"))

    @property
    def _largest_code(self) -> NDArray[np.float64]:
        return np.asarray(2.0 ** (self.bits - (self.stored.kind == "i")) - 1)

    @property
    def bounds(self) -> tuple[Any, Any]:
        """Of each channel's values."""
        if self.normalized or self.is_depth:
            return -(self.kind == "SNORM"), 1
        if self.seen.kind == "f":
            return 0 if self.kind == "UFLOAT" else -np.inf, np.inf
        return -self._largest_code - 1 if self.kind == "SINT" else 0, self._largest_code

    def holds(self, dtype: np.dtype[Any]) -> bool:
        """Whether its channels in memory are of this type."""
        return not self._packed and dtype == self.stored

    def codes(self, values: NDArray[Any]) -> NDArray[Any]:
        """The number that each channel holds. `values` is its inverse."""
        if self.kind == "UFLOAT":  # these are the top bits of a float16, after its sign
            dropped = 15 - self.bits
            codes = ((values.astype(np.float16).view(np.uint16) & 0x7FFF) + (1 << dropped - 1) - 1) >> dropped
            return np.asarray(np.minimum(codes, (1 << self.bits) - 1))
        if not self.normalized:
            return values
        exact = values.astype(np.float64)
        if self.kind == "SRGB":
            color = exact[..., :3]
            color[...] = np.where(color <= 0.0031308, 12.92 * color, 1.055 * color ** (1 / 2.4) - 0.055)
        return np.asarray(np.rint(exact * self._largest_code))

    def values(self, codes: NDArray[Any]) -> NDArray[Any]:
        if self.kind == "UFLOAT":
            codes = (codes << 15 - self.bits).astype(np.uint16).view(np.float16)
        elif self.normalized:
            codes = np.maximum(codes / self._largest_code, -1)
        if self.kind == "SRGB":
            color = codes[..., :3]
            color[...] = np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)
        return codes.astype(self.seen, order="C")

    def _shifts(self) -> NDArray[np.int64]:
        return np.asarray(np.cumsum([0, *(bits for _, bits in self._fields)])[self._places])

    def encode(self, values: NDArray[Any]) -> NDArray[Any]:
        """As memory holds them, rounded to the nearest."""
        with np.errstate(all="ignore"):
            codes = self.codes(values)
            if self._packed:
                return np.asarray((codes.astype(np.int64) << self._shifts()).sum(-1, keepdims=True), self.stored)
            return codes[..., np.argsort(self._places)].astype(self.stored, order="C")

    def decode(self, stored: NDArray[Any]) -> NDArray[Any]:
        """`stored` is flat, or shaped as `encode` gives it."""
        stored = stored.reshape(-1, self.size // stored.itemsize) if stored.ndim == 1 else stored
        with np.errstate(all="ignore"):
            if self._packed:
                return self.values(stored.astype(np.int64) >> self._shifts() & (1 << self.bits) - 1)
            return self.values(stored[..., self._places])

    def step(self, values: NDArray[Any]) -> NDArray[np.float64] | None:
        """The gap between its values near these; None where it holds all that a shader can give."""
        with np.errstate(all="ignore"):
            if self.normalized:
                below = np.minimum(self.codes(values), self._largest_code - 1)
                return np.asarray(self.values(below + 1) - self.values(below), np.float64)
            if self.seen.kind != "f" or self.bits[0] > 16:
                return None
            gaps = np.spacing(np.abs(values).astype(np.float16)).astype(np.float64)
        return np.asarray(gaps * 2.0 ** (15 - self.bits) if self.kind == "UFLOAT" else gaps)

    def rounding(self, step: NDArray[Any]) -> NDArray[Any]:
        """How far a store may move a value: to either neighbor, which is less than a step away.

        A float only comes near a normalized value, and one that is as near as it can be counts as that value.
        """
        return np.asarray(step - _FLOAT_NOISE if self.normalized else np.nextafter(step, 0))

    def far_from(self, values: NDArray[Any]) -> NDArray[Any]:
        """What an output starts as: a NaN, or else half of the range away."""
        if self.seen.kind == "f" and not self.normalized and not self.is_depth:
            return np.full(values.shape, _UNWRITTEN, self.seen)
        low, high = self.bounds
        half = (high - low + (not self.normalized and not self.is_depth)) / 2
        with np.errstate(all="ignore"):
            return np.asarray(np.where(values >= low + half, values - half, values + half), self.seen)


FORMATS = {name: Format(name, vulkan) for name, vulkan in _NAMES.items()}
_BY_ANY_NAME = FORMATS | {each.vulkan.lower(): each for each in FORMATS.values()}


def named_format(name: str) -> Format | None:
    return _BY_ANY_NAME.get(name.lower().removeprefix("vk_format_"))


def declared_format(number: int) -> Format:
    return FORMATS[_DECLARED.split()[number - 1]]


def fitting_format(stored: np.dtype[Any], channels: int, seen: np.dtype[Any]) -> Format | None:
    """The one that holds such an array as it is, for a shader that reads or writes the type `seen`."""
    suffix = {"ff": "f", "uf": "", "if": "_snorm", "uu": "ui", "ii": "i"}.get(stored.kind + seen.kind)
    return FORMATS.get(f"{'rgba'[:channels]}{8 * stored.itemsize}{suffix}") if channels <= 4 else None
