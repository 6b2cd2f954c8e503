"""The arrays that a case gives for one image or texel buffer, and the format and extent that follow from them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..module.interface import ImageType
from ..module.tables.grammar import Dim
from ..protocol.kernels import ArraySpec
from ..vk.images import Extent
from .addresses import Addresses
from .arrays import Maker, RawFile, Shape
from .content import Texels
from .formats import FORMATS, Format, declared_format, fitting_format, named_format
from .layout import convert, element_types, numbers
from .scope import CaseError, Scope, among
from .uses import Use

_AXES: dict[int, tuple[str, ...]] = {
    Dim.Dim1D: ("x",),
    Dim.Dim2D: ("y", "x"),
    Dim.Dim3D: ("z", "y", "x"),
    Dim.Cube: ("face", "y", "x"),
    Dim.Buffer: ("index",),
}
_LENGTHS = {"x": "width", "y": "height", "z": "depth", "face": "6", "layer": "layers", "index": "length"}
_NUMBERS = {"f": "floats", "i": "signed integers", "u": "unsigned integers"}
_ATTACHED = ("target", "depth")


def _axes(image: ImageType) -> tuple[str, ...]:
    return ("layer",) * image.arrayed + _AXES[image.dim]


class TexelMaker(Maker):
    """`others` are the makers of the whole case."""

    def __init__(
        self,
        name: str,
        spec: ArraySpec,
        scope: Scope,
        uses: list[Use],
        addresses: Addresses,
        others: Mapping[str, Maker],
    ) -> None:
        self._depth = next((use for use in uses if use.role == "depth"), None)
        if self._depth and not spec.has_content:
            nearer_is_greater = scope.word("compare", self._depth.compare).startswith("greater")
            spec = replace(spec, clear=int(not nearer_is_greater))
        super().__init__(name, spec, scope, uses, addresses)
        self._others = others
        # A draw takes any number of layers, so a descriptor says more of what the image is.
        self._typed = sorted(
            ((use, use.image) for use in uses if use.image), key=lambda each: each[0].role in _ATTACHED
        )

    @cached_property
    def _model(self) -> NDArray[Any] | None:
        """The array from which the shape and the format follow, where they are not named."""
        given = self.given or (self.reference if self.spec.checked and self.spec.poisoned else None)
        return None if given is None or isinstance(given[0], RawFile) else numbers(*given)

    def shape(self) -> Shape | None:
        if named := super().shape():
            return named
        if self._model is not None and self._model.ndim >= min(2, len(self._plain_axes())):
            return self._model.shape
        if self._depth and isinstance(target := self._others.get(self._depth.beside or ""), TexelMaker):
            return target.needed_shape()[: len(target.texels.axes)]
        if self.spec.checked and not isinstance(self.reference[0], RawFile) and numbers(*self.reference).ndim > 1:
            return numbers(*self.reference).shape
        return None

    def _plain_axes(self) -> tuple[str, ...]:
        return _axes(self._typed[0][1]) if self._typed else ("index",)

    @cached_property
    def texels(self) -> Texels:
        shape, axes = self.needed_shape()[bool(self.count) :], self._plain_axes()
        label = self._typed[0][0].label if self._typed else "a buffer with a format"
        if self._typed and self._typed[0][0].role in _ATTACHED and len(shape) == (3 if self._depth else 4):
            axes = ("layer", *axes)
        lengths, rest = dict(zip(axes, shape, strict=False)), shape[len(axes) :]
        if len(shape) - len(axes) not in (0, 1) or rest > (4,) or lengths.get("face", 6) != 6:
            wanted = ", ".join(_LENGTHS[axis] for axis in axes)
            raise CaseError(
                f"{self.name} has the shape {list(shape)}, but {label} takes [{wanted}, channels] with 1 to 4 "
                f"channels, or [{wanted}] for one"
            )
        channels = rest[0] if rest else 0
        format, extent = self._format(channels or 1), self._extent(lengths) if self.spec.is_image else None
        if format.channels != (channels or 1) and not (extent and (format.channels, channels) == (4, 3)):
            wanted = str([*shape[: len(axes)], format.channels])
            raise CaseError(f"{self.name} has the shape {list(shape)}, but its format {format} needs {wanted}")
        for use, image in self._typed:
            self._check_format(format, use, image)
        return Texels(format, ("descriptor",) * bool(self.count) + axes, channels, extent)

    def _extent(self, lengths: Mapping[str, int]) -> Extent:
        size = (lengths["x"], lengths.get("y", 1), lengths.get("z", 1))
        layers, dimensions = lengths.get("layer", 1) * lengths.get("face", 1), len(lengths.keys() & set("xyz"))
        for use, image in self._typed:
            cube, many = image.dim == Dim.Cube, image.arrayed or use.role in _ATTACHED
            if cube and size[0] != size[1]:
                raise CaseError(
                    f"{self.name} is {size[0]}x{size[1]}, but {use.label} is a cube, whose faces are square"
                )
            each = 6 if cube else 1
            if len(set(_axes(image)) & set("xyz")) != dimensions or layers % each or (layers > each and not many):
                wanted = ", ".join(_LENGTHS[axis] for axis in _axes(image))
                raise CaseError(
                    f"{self.name} cannot be both {self._typed[0][0].label} and {use.label}, which is [{wanted}]"
                )
        return Extent(dimensions, size, layers, any(image.dim == Dim.Cube for _, image in self._typed))

    def _format(self, channels: int) -> Format:
        if (word := self.spec.format) is not None:
            word = word if named_format(word) else self.scope.variable(word)
            if not (named := named_format(word)):
                raise CaseError(f'{self.name}: the harness has no format "{word}"; {among(word, FORMATS)}')
            return named
        stored = self.named_type()
        if stored is None and (declared := [image.format for _, image in self._typed if image.format]):
            return declared_format(declared[0])
        compared = any(sampler.compare for use in self.uses for sampler in use.samplers)
        if self._depth or compared:
            return FORMATS["d16" if stored == np.uint16 else "d32f"]
        lanes, label = max((use.lanes, use.label) for use in self.uses)
        if channels < min(lanes, 3):
            problem = f"{self.name} has {channels} of the {lanes} channels of {label}"
            raise CaseError(f"{problem}; end its shape with {lanes}, or name a `format` that drops the others")
        seen = np.dtype(self._typed[0][1].dtype)
        channels += channels == 3 and self.spec.is_image  # few devices have images of three channels
        if stored is not None:
            if not (fitting := fitting_format(stored, channels, seen)):
                problem = f"no format holds {stored} for {self._typed[0][0].label}, which has {_NUMBERS[seen.kind]}"
                raise CaseError(f"{self.name}: {problem}")
            return fitting
        small = [self._model.dtype] if self._model is not None and self._model.itemsize < 4 else []
        usual = np.dtype("uint8" if self.spec.golden and seen.kind == "f" else f"{seen.kind}{max(4, seen.itemsize)}")
        return next(filter(None, (fitting_format(each, channels, seen) for each in (*small, usual))))

    def _check_format(self, format: Format, use: Use, image: ImageType) -> None:
        has, wanted = f"{self.name} has the format {format}", np.dtype(image.dtype)
        if image.format and (declared := declared_format(image.format)) != format:
            raise CaseError(f"{has}, but the module declares {use.label} as {declared}")
        if format.seen.kind != wanted.kind or (format.seen.itemsize == 8) != (wanted.itemsize == 8):
            raise CaseError(f"{has}, which gives {_NUMBERS[format.seen.kind]}, but {use.label} has {wanted}")
        compares = any(sampler.compare for sampler in use.samplers)
        if (use.role == "depth" or compares) and not format.is_depth:
            raise CaseError(f"{has}, but {'a sampler that compares' if compares else use.label} takes d32f or d16")
        if format.is_depth and use.role not in ("depth", "SAMPLED_IMAGE", "COMBINED_IMAGE_SAMPLER"):
            raise CaseError(f"{has}, which is for depth, so it cannot be {use.label}")
        if image.depth and use.role == "COMBINED_IMAGE_SAMPLER" and not compares:
            raise CaseError(
                f"{use.label} compares depths, so {self.name} needs `sampler: {{compare: less}}` or the like"
            )

    def dtype(self) -> np.dtype[Any]:
        return self.texels.format.seen

    def held(self) -> NDArray[Any]:
        return self.texels.rounded(super().held())

    def poison(self, held: NDArray[Any], number: int) -> NDArray[Any]:
        return self.texels.rounded(self.texels.apply(self.texels.format.far_from, held))

    def source(self) -> NDArray[Any]:
        if self.spec.members is not None:
            kinds = ", ".join(sorted(set(element_types(self.uses[0].block)))) or "texels"
            raise CaseError(f"{self.name} cannot have `members`, since it holds {kinds}")
        if self.spec.clear is not None:
            return self._accept(self.scope.evaluate(self.spec.clear, f"{self.name} clear"), f"{self.name} clear")
        if self.given:
            return self._accept(*self.given)
        format = self.texels.format
        low, high = format.bounds
        usual = [-(format.kind == "SNORM"), 1] if format.seen.kind == "f" else [max(np.max(low), -100), 100]
        array = self.random(format.seen, usual)
        if self.spec.random in (None, True) and format.seen.kind != "f":
            array = self.texels.apply(lambda whole: np.minimum(whole, high).astype(format.seen), array)
        return self._accept(array, self.name)

    def expected(self, shape: Shape | None = None) -> NDArray[Any]:
        return self._accept(*self.reference, clamp=True)

    def levels(self) -> tuple[NDArray[Any], ...]:
        extent, shape, found = self.texels.extent, list(self.needed_shape()), []
        if extent and len(self.spec.levels) >= (most := max(extent.size).bit_length()):
            raise CaseError(
                f"{self.name} has room for {most - 1} `levels` after its first, not {len(self.spec.levels)}"
            )
        for number, value in enumerate(self.spec.levels, 1):
            for place, axis in enumerate(self.texels.axes):
                shape[place] = max(1, shape[place] // 2) if axis in ("x", "y", "z") else shape[place]
            label = f"{self.name} level {number}"
            found.append(self._accept(self.scope.evaluate(value, label), label, tuple(shape)))
        return tuple(found)

    def _accept(self, value: Any, label: str, shape: Shape | None = None, *, clamp: bool = False) -> NDArray[Any]:
        """As a shader sees it. Under `clamp`, floats are brought into the format's range, as a shader's store does."""
        texels, format, shape = self.texels, self.texels.format, shape or self.needed_shape()
        if isinstance(value, RawFile):
            if len(value) != (size := math.prod(shape[: len(texels.axes)]) * format.size):
                raise CaseError(f"{label} has {len(value)} bytes, but {list(shape)} in {format} takes {size}")
            return texels.trimmed(format.decode(np.frombuffer(value, format.stored))).reshape(shape)
        array = numbers(value, label)
        if texels.channels and array.shape == (texels.channels,):
            array = np.broadcast_to(array, shape)
        array = self.fit(array, label, shape)
        if format.normalized and format.holds(array.dtype):
            return texels.apply(format.values, array)
        low, high = format.bounds
        whole = texels.whole(array)
        if clamp and array.dtype.kind == format.seen.kind == "f":
            whole = np.clip(whole, low, high)
        outside = (whole < low) | (whole > high) | (np.isnan(whole) & (format.normalized or format.is_depth))
        if outside.any():
            advice = f"; give {low} to 1, or an array of {format.stored}" if format.normalized else ""
            raise CaseError(f"{label} has the format {format}, which cannot hold {whole[outside].flat[0]}{advice}")
        return convert(texels.trimmed(whole), format.seen, label)
