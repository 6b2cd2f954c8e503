"""The arrays that a case gives for one buffer."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..module.interface import Pointer
from ..protocol.kernels import ArraySpec
from .addresses import Addresses
from .content import marker
from .distance import bits
from .layout import convert, element_types, pack, scalars
from .scope import DTYPES, CaseError, Scope, among, tests_file
from .uses import Use

Shape = tuple[int, ...]
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".exr", ".ktx", ".ktx2", ".dds")


class Maker:
    def __init__(self, name: str, spec: ArraySpec, scope: Scope, uses: list[Use], addresses: Addresses) -> None:
        self.name, self.spec, self.scope, self.uses, self._addresses = name, spec, scope, uses, addresses

    def named_type(self) -> np.dtype[Any] | None:
        if self.spec.type is None:
            return None
        given = self.scope.evaluate(self.spec.type, f"{self.name} type")
        name = given.__name__ if isinstance(given, type) else str(given)
        if name not in DTYPES:
            raise CaseError(f'{self.name}: NumPy has no type "{name}" for a buffer; {among(name, DTYPES)}')
        return np.dtype(name)

    def dtype(self) -> np.dtype[Any]:
        if (named := self.named_type()) is not None:
            return named
        declared = set(element_types(self.uses[0].block))
        if len(declared) != 1 or not declared <= set(DTYPES):
            kinds = ", ".join(sorted(declared))
            raise CaseError(f"{self.name} needs `type:` or `members:`, since {self.uses[0].label} holds {kinds}")
        return np.dtype(declared.pop())

    @cached_property
    def count(self) -> int:
        if self.spec.count is None:
            return 0
        return self.scope.number(self.spec.count, f"{self.name} count")

    def shape(self) -> Shape | None:
        if self.spec.shape is None:
            return None
        return (self.count,) * bool(self.count) + self.scope.sizes(self.spec.shape, f"{self.name} shape")

    def needed_shape(self) -> Shape:
        if (shape := self.shape()) is None:
            raise CaseError(f"{self.name} needs `shape:`")
        return shape

    def held(self) -> NDArray[Any]:
        """What its name stands for. For a pure output that is the reference, so that one step's can feed the next."""
        if not self.spec.poisoned:
            return self.source()
        return self.expected() if self.spec.checked else np.zeros(self.needed_shape(), self.dtype())

    def poison(self, held: NDArray[Any], number: int) -> NDArray[Any]:
        poison = np.full(held.shape, bits(marker(held.dtype, number))[0]).view(held.dtype)
        # Any integer can be a right answer, so each element gets one that is far from its own.
        return np.asarray(poison ^ held) if held.dtype.kind != "f" else poison

    @cached_property
    def given(self) -> tuple[Any, str] | None:
        """Its content as the case has it, which for a raw file is bytes, and what to call that."""
        spec = self.spec
        if spec.file is not None:
            return self._read(spec.file), f"{self.name} (tests/{spec.file})"
        value = spec.values if spec.make is None else spec.make
        return None if value is None else (self.scope.evaluate(value, self.name), self.name)

    @cached_property
    def reference(self) -> tuple[Any, str]:
        label = f"{self.name} expect"
        if self.spec.expect_file is not None:
            return self._read(self.spec.expect_file), f"{label} (tests/{self.spec.expect_file})"
        return self.scope.evaluate(self.spec.expect, label), label

    def source(self) -> NDArray[Any]:
        if self.spec.members is not None:
            return self._members()
        if self.given:
            return self._array(*self.given)
        use = self.uses[0]  # one with no pointees has only a guess for its block
        if use.pointees and self.spec.random is None and any(isinstance(each, Pointer) for each in scalars(use.block)):
            raise CaseError(f"{self.name} holds addresses, which cannot be random; give it `members:` or `make:`")
        dtype = self.dtype()
        return self.random(dtype, [-1, 1] if dtype.kind == "f" else [-100, 100] if dtype.kind == "i" else [0, 100])

    def expected(self, shape: Shape | None = None) -> NDArray[Any]:
        return self._array(*self.reference, shape)

    def _members(self) -> NDArray[Any]:
        """Under `count`, a list gives each descriptor's."""
        name, block, value = self.name, self.uses[0].block, self.spec.members
        each_own = self.count and isinstance(value, list) and all(isinstance(each, dict) for each in value)
        dtype = self.dtype() if self.spec.type else np.dtype("uint8")
        parts = []
        for each in value if each_own else [value] * (self.count or 1):
            members = self.scope.named(self._addresses.filled_in(block, each), f"{name} members")
            parts.append(from_bytes(pack(block, members, name), name, dtype))
        return self.fit(convert(parts, dtype, name) if self.count else parts[0], name)

    def random(self, dtype: np.dtype[Any], usual: list[Any]) -> NDArray[Any]:
        name, given, generator = self.name, self.spec.random, self.scope.generator(self.name)
        ends = convert(self.scope.evaluate(usual if given in (None, True) else given, name), dtype, name)
        if ends.shape != (2,) or not (np.isfinite(ends).all() and ends[0] <= ends[1]):
            raise CaseError(f"{name}: `random` needs [low, high], not {given}")
        low, high = ends.tolist()
        if dtype.kind == "f":
            return generator.uniform(low, high, self.needed_shape()).astype(dtype)
        return np.asarray(generator.integers(low, high, self.needed_shape(), dtype, endpoint=True))

    def _array(self, value: Any, label: str, shape: Shape | None = None) -> NDArray[Any]:
        dtype = self.dtype()
        array = from_bytes(value, label, dtype) if isinstance(value, RawFile) else convert(value, dtype, label)
        return self.fit(array, label, shape)

    def _read(self, name: str) -> Any:
        label = f"{self.name} (tests/{name})"
        try:
            if name.lower().endswith(".npy"):
                with tests_file(name).open("rb") as file:
                    return np.lib.format.read_array(file, allow_pickle=False)
            if name.lower().endswith(".npz"):
                raise CaseError(f"{label} is an archive of arrays; save one of them as .npy")
            if self.spec.is_image and name.lower().endswith(_PICTURES):
                raise CaseError(f"{label} is an encoded picture; save its pixels as .npy, or use `golden: true`")
            return RawFile(tests_file(name).read_bytes())
        except OSError as error:
            raise CaseError(f"{label} cannot be read: {error.strerror}") from None
        except (ValueError, EOFError):
            raise CaseError(f"{label} is not a whole .npy file of numbers") from None

    def fit(self, array: NDArray[Any], label: str, shape: Shape | None = None) -> NDArray[Any]:
        """One value fills the shape, and a flat array takes it. Other shapes must agree: a transpose is a fault."""
        shape, noun = shape or self.shape() or array.shape or (1,), self.spec.noun
        if self.count and (shape[0] != self.count or len(shape) < 2):
            raise CaseError(
                f"{label} has the shape {list(shape)}, but needs a first axis for its count of {self.count}"
            )
        if array.ndim == 0:
            return np.full(shape, array)
        if array.size == 0:
            raise CaseError(f"{label} is empty; Vulkan has no empty {noun}")
        if array.shape != shape and (array.size != math.prod(shape) or min(array.ndim, len(shape)) > 1):
            raise CaseError(f"{label} has the shape {list(array.shape)}, but the {noun}'s is {list(shape)}")
        return array.reshape(shape)


class RawFile(bytes):
    pass


def from_bytes(data: bytes, label: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    if len(data) % dtype.itemsize:
        raise CaseError(f"{label} has {len(data)} bytes, which is no whole number of {dtype}")
    return np.frombuffer(data, dtype)
