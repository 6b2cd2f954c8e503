"""Sizes for a module's cooperative matrices, and for its workgroup, that suit a device.

A program asks the device which matrices it has, and then specializes the module. The defaults are seldom meant to work.
"""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ..module.binary import Instruction, Module, read_module
from ..module.constants import Constants
from ..module.interface import Interface
from ..module.reflect import reflect
from ..module.tables.grammar import BuiltIn, Decoration, ExecutionMode, Op
from .adapter import Adapter
from .capabilities import check_limits
from .errors import Unsupported
from .matrices import check_matrices

_MOST_CONSTANTS = 6  # that the matrices' sizes depend on; the tries grow as 3 to this power
_SUBGROUPS = (1, 2, 4, 8, 16, 32)  # in a workgroup


@dataclass(frozen=True)
class Fit:
    code: bytes
    note: str = ""


def fit_matrices(adapter: Adapter, code: bytes, interface: Interface) -> Fit:
    """The module as it is, if that suits the device."""
    if not interface.matrices or not (reason := _refusal(adapter, interface)):
        return Fit(code)
    search = _Search(adapter, read_module(code), interface)
    for sizes in search.matrix_sizes():
        for values, width in search.workgroups(sizes):
            if search.has_no_empty_array(values):
                fit = search.fit(values, width)
                if not (reason := _refusal(adapter, reflect(fit.code, None, interface.entry))):
                    return fit
    raise Unsupported(reason)


def _refusal(adapter: Adapter, interface: Interface) -> str:
    try:
        check_matrices(adapter.matrices, interface, adapter.subgroup_size, adapter.limits["maxComputeSharedMemorySize"])
        check_limits(adapter.limits, interface)
    except Unsupported as error:
        return str(error)
    return ""


class _Search:
    def __init__(self, adapter: Adapter, module: Module, interface: Interface) -> None:
        self._adapter, self._module, self._interface = adapter, module, interface
        marks = [each.operands for each in module.declarations if each.op == Op.Decorate]
        self._numbers = {id: rest[0] for id, mark, *rest in marks if mark == Decoration.SpecId}
        self._types = [each for each in module.declarations if each.op == Op.TypeCooperativeMatrixKHR]
        sizes = [id for id, *mark in marks if mark == [Decoration.BuiltIn, BuiltIn.WorkgroupSize]]
        widths = [module.definitions[id].operands[0] for id in sizes] or [
            each.operands[2]
            for each in module.declarations
            if each.op == Op.ExecutionModeId and each.operands[1] == ExecutionMode.LocalSizeId
        ]
        self._width = next((self._numbers[id] for id in widths if id in self._numbers), None)
        self._width_is_a_literal = not widths

    def matrix_sizes(self) -> Iterator[dict[int, int]]:
        """Values for the constants, by their SpecId, with which all the matrices belong to products of one size."""
        free = sorted({number for each in self._types for id in each.operands[2:4] for number in self._behind(id)})
        shapes = self._adapter.matrices.plain_shapes
        yield {}
        for size in dict.fromkeys((each.m, each.n, each.k) for each in shapes if 0 < len(free) <= _MOST_CONSTANTS):
            alike = [each for each in shapes if (each.m, each.n, each.k) == size]
            for values in itertools.product(dict.fromkeys(size), repeat=len(free)):
                constants = self._evaluated(chosen := dict(zip(free, values, strict=True)))
                matrices = (
                    replace(
                        matrix, rows=constants.integer(each.operands[2]), columns=constants.integer(each.operands[3])
                    )
                    for matrix, each in zip(self._interface.matrices, self._types, strict=True)
                )
                if all(any(shape.offers(matrix, 0) for shape in alike) for matrix in matrices):
                    yield chosen

    def workgroups(self, sizes: dict[int, int]) -> Iterator[tuple[dict[int, int], int]]:
        """Values for the constants, and the local size that takes the place of a literal 1, if any does.

        No device has matrices for a workgroup of one invocation, so a program that ships one edits the module.
        """
        subgroup = self._adapter.subgroup_size
        yield sizes, subgroup if self._width_is_a_literal and self._interface.local_size == (1, 1, 1) else 0
        if self._width is not None:
            yield from (({**sizes, self._width: subgroup * count}, 0) for count in _SUBGROUPS)

    def has_no_empty_array(self, values: Mapping[int, int]) -> bool:
        constants = self._evaluated(values)
        lengths = (each.operands[1] for each in self._module.declarations if each.op == Op.TypeArray)
        return all(0 < constants.integer(id) < 1 << 31 for id in lengths)

    def fit(self, values: Mapping[int, int], width: int) -> Fit:
        """The values become the defaults, since the validation layer judges a matrix's type by those alone."""

        def edited(each: Instruction) -> Instruction:
            if each.op == Op.SpecConstant and (number := self._numbers.get(each.result, -1)) in values:
                return each._replace(operands=(values[number], 0)[: len(each.operands)])
            if width and each.op == Op.ExecutionMode and each.operands[1:] == (ExecutionMode.LocalSize, 1, 1, 1):
                return each._replace(operands=(*each.operands[:2], width, 1, 1))
            return each

        names = {each.id: each.name for each in self._interface.constants if each.name}
        said = [f"{names.get(number, f'constant {number}')} = {value}" for number, value in values.items()]
        said += [f"a local size of {width} in place of 1"] if width else []
        module = replace(self._module, declarations=tuple(map(edited, self._module.declarations)))
        return Fit(module.to_bytes(), f"compiled with {', '.join(said)}")

    def _behind(self, id: int) -> set[int]:
        """The specialization constants that a constant depends on."""
        op, operands, *_ = self._module.definitions[id]
        if op == Op.SpecConstantOp and operands[0] not in (Op.CompositeExtract, Op.CompositeInsert, Op.VectorShuffle):
            return {number for each in operands[1:] for number in self._behind(each)}
        return {self._numbers[id]} if op == Op.SpecConstant and id in self._numbers else set()

    def _evaluated(self, values: Mapping[int, int]) -> Constants:
        given = {id: values[number].to_bytes(8, "little") for id, number in self._numbers.items() if number in values}
        return Constants(self._module.definitions, given)
