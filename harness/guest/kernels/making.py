"""Works out the contents of all of a case's buffers and images, whose expressions may name each other."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from typing import Any

from numpy.typing import NDArray

from ..protocol.kernels import Case, Tolerance
from .addresses import Addresses
from .arrays import Maker
from .content import Content
from .scope import CaseError, Scope
from .texels import TexelMaker
from .uses import Use


def make_contents(case: Case, scope: Scope, uses: Mapping[str, list[Use]], addresses: Addresses) -> dict[str, Content]:
    makers: dict[str, Maker] = {}
    for name, spec in case.arrays.items():
        if spec.format or any(use.image for use in uses[name]):
            makers[name] = TexelMaker(name, spec, scope, uses[name], addresses, makers)
        else:
            makers[name] = Maker(name, spec, scope, uses[name], addresses)
        scope.define(name, partial(_frozen, makers[name].held))
    return {name: _content(case, scope, maker, number) for number, (name, maker) in enumerate(makers.items())}


def _frozen(make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """A reference that changed its input would change what the shader gets."""
    array = make()
    array.flags.writeable = False
    return array


def _content(case: Case, scope: Scope, maker: Maker, number: int) -> Content:
    spec, held = maker.spec, scope[maker.name]
    expected = maker.expected(held.shape) if spec.checked else None
    initial = maker.poison(held, 2 * number) if spec.poisoned else held
    limits = scope.evaluate(case.tolerance if spec.tolerance is None else spec.tolerance, "tolerance")
    for key, value in limits.items():
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise CaseError(f"tolerance {key} needs a number of 0 or more, not {value}")
    # A tolerance of the whole case is meant for its floats.
    tolerance = Tolerance() if held.dtype.kind != "f" and spec.tolerance is None else Tolerance(**limits)
    texels, levels = (maker.texels, maker.levels()) if isinstance(maker, TexelMaker) else (None, ())
    return Content(maker.name, spec, maker.uses, initial, expected, tolerance, maker.count, texels, levels)
