"""What each buffer holds before a run, and what it should hold afterwards."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..module.interface import Binding
from ..protocol.kernels import BufferSpec, Case
from .layout import convert, element_types, pack
from .scope import DTYPES, CaseError, Scope, among, tests_file


@dataclass(frozen=True)
class Tolerance:
    absolute: float = 0
    relative: float = 0
    ulp: float = 0
    of_largest: float = 0

    def __str__(self) -> str:
        return ", ".join(f"{name} {value:g}" for name, value in vars(self).items() if value) or "none"


@dataclass(frozen=True)
class Content:
    name: str
    spec: BufferSpec
    initial: NDArray[Any]
    expected: NDArray[Any] | None
    tolerance: Tolerance


def bits(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(f"u{array.itemsize}")


def marker(dtype: np.dtype[Any], number: int) -> NDArray[Any]:
    """One value for each number that no computation gives.

    For floats it is a signalling NaN: arithmetic makes it quiet, so even `x *= 1` leaves a trace.
    """
    if dtype.kind == "f":
        pattern = bits(np.array([np.inf], dtype)) | (0x100 + number % 0xFF)
    else:
        pattern = np.full(dtype.itemsize, 0xA5 ^ number % 0x20, np.uint8)
    return np.asarray(pattern.view(dtype))


def _poison(dtype: np.dtype[Any], shape: tuple[int, ...], expected: NDArray[Any] | None, number: int) -> NDArray[Any]:
    poison = np.full(shape, bits(marker(dtype, number))[0]).view(dtype)
    # Any integer can be a right answer, so each element gets one that is far from its own.
    return poison ^ expected if dtype.kind != "f" and expected is not None else poison


def make_contents(case: Case, scope: Scope, bindings: Mapping[str, Binding]) -> dict[str, Content]:
    """`bindings` has, for each buffer, the first binding that it is bound to."""
    makers = {name: _Maker(name, spec, scope, bindings[name]) for name, spec in case.buffers.items()}
    for name, maker in makers.items():
        # The name of a pure output stands for what is expected of it, so one step's reference can feed the next.
        scope.define(name, partial(_frozen, maker.expected if maker.spec.poisoned else maker.source))
    contents = {}
    for number, (name, maker) in enumerate(makers.items()):
        spec, held = maker.spec, scope[name]
        expected = None if not spec.checked else held if spec.poisoned else maker.expected(held.shape)
        initial = _poison(held.dtype, held.shape, expected, 2 * number) if spec.poisoned else held
        limits = scope.evaluate(case.tolerance if spec.tolerance is None else spec.tolerance, "tolerance")
        for key, value in limits.items():
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
                raise CaseError(f"tolerance {key} needs a number of 0 or more, not {value}")
        # A tolerance of the whole case is meant for its floats.
        exact = held.dtype.kind != "f" and spec.tolerance is None
        contents[name] = Content(name, spec, initial, expected, Tolerance() if exact else Tolerance(**limits))
    return contents


def _frozen(make: Any) -> NDArray[Any]:
    """A reference that changed its input would change what the shader gets."""
    array: NDArray[Any] = make()
    array.flags.writeable = False
    return array


class _Maker:
    def __init__(self, name: str, spec: BufferSpec, scope: Scope, binding: Binding) -> None:
        self.name, self.spec, self.scope, self.binding = name, spec, scope, binding

    def dtype(self) -> np.dtype[Any]:
        if self.spec.type is None:
            declared = set(element_types(self.binding.block))
            if len(declared) > 1 or not declared <= set(DTYPES):
                kinds = ", ".join(sorted(declared))
                raise CaseError(f"{self.name} needs `type:` or `members:`, since {self.binding} holds {kinds}")
            return np.dtype(declared.pop())
        given = self.scope.evaluate(self.spec.type, f"{self.name} type")
        name = given.__name__ if isinstance(given, type) else str(given)
        if name not in DTYPES:
            raise CaseError(f'{self.name}: NumPy has no type "{name}" for a buffer; {among(name, DTYPES)}')
        return np.dtype(name)

    def shape(self) -> tuple[int, ...] | None:
        return None if self.spec.shape is None else self.scope.sizes(self.spec.shape, f"{self.name} shape")

    def _needed_shape(self) -> tuple[int, ...]:
        if (shape := self.shape()) is None:
            raise CaseError(f"{self.name} needs `shape:`")
        return shape

    def source(self) -> NDArray[Any]:
        spec, name = self.spec, self.name
        if spec.members is not None:
            data = pack(self.binding.block, self.scope.named(spec.members, f"{name} members"), name)
            return self._fit(self._from_bytes(data, name, self.dtype() if spec.type else np.dtype("uint8")), name)
        if spec.file is not None:
            return self._fit(self._read(spec.file), f"{name} (tests/{spec.file})")
        if (given := spec.values if spec.make is None else spec.make) is not None:
            return self._fit(convert(self.scope.evaluate(given, name), self.dtype(), name), name)
        dtype, generator = self.dtype(), self.scope.generator(name)
        usual = [-1, 1] if dtype.kind == "f" else [-100, 100] if dtype.kind == "i" else [0, 100]
        ends = convert(self.scope.evaluate(usual if spec.random in (None, True) else spec.random, name), dtype, name)
        if ends.shape != (2,) or not (np.isfinite(ends).all() and ends[0] <= ends[1]):
            raise CaseError(f"{name}: `random` needs [low, high], not {spec.random}")
        low, high = ends.tolist()
        if dtype.kind == "f":
            return generator.uniform(low, high, self._needed_shape()).astype(dtype)
        return np.asarray(generator.integers(low, high, self._needed_shape(), dtype, endpoint=True))

    def expected(self, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
        label = f"{self.name} expect"
        if self.spec.expect_file is not None:
            return self._fit(self._read(self.spec.expect_file), f"{label} (tests/{self.spec.expect_file})", shape)
        if self.spec.expect is None:
            return np.zeros(self._needed_shape(), self.dtype())
        return self._fit(convert(self.scope.evaluate(self.spec.expect, label), self.dtype(), label), label, shape)

    def _read(self, name: str) -> NDArray[Any]:
        label = f"{self.name} (tests/{name})"
        try:
            if name.lower().endswith(".npy"):
                with tests_file(name).open("rb") as file:
                    return convert(np.lib.format.read_array(file, allow_pickle=False), self.dtype(), label)
            if name.lower().endswith(".npz"):
                raise CaseError(f"{label} is an archive of arrays; save one of them as .npy")
            return self._from_bytes(tests_file(name).read_bytes(), label, self.dtype())
        except OSError as error:
            raise CaseError(f"{label} cannot be read: {error.strerror}") from None
        except (ValueError, EOFError):
            raise CaseError(f"{label} is not a whole .npy file of numbers") from None

    @staticmethod
    def _from_bytes(data: bytes, label: str, dtype: np.dtype[Any]) -> NDArray[Any]:
        if len(data) % dtype.itemsize:
            raise CaseError(f"{label} has {len(data)} bytes, which is no whole number of {dtype}")
        return np.frombuffer(data, dtype)

    def _fit(self, array: NDArray[Any], label: str, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
        """One value fills the shape, and a flat array takes it. Other shapes must agree: a transpose is a fault."""
        shape = shape or self.shape() or array.shape or (1,)
        if array.ndim == 0:
            return np.full(shape, array)
        if array.size == 0:
            raise CaseError(f"{label} is empty; Vulkan has no empty buffer")
        if array.shape != shape and (array.size != math.prod(shape) or min(array.ndim, len(shape)) > 1):
            raise CaseError(f"{label} has the shape {list(array.shape)}, but the buffer's is {list(shape)}")
        return array.reshape(shape)
