"""The cooperative matrices that a device has, and whether a module keeps to them."""

import math
from dataclasses import dataclass

from ..module.interface import Interface, Matrix
from ..module.tables.grammar import CooperativeMatrixUse, Scope
from .errors import Unsupported


@dataclass(frozen=True)
class MatrixShape:
    """A product that a device can compute: m by k times k by n, added to m by n."""

    m: int
    n: int
    k: int
    a: str
    b: str
    c: str
    result: str
    saturating: bool = False
    scope: int = Scope.Subgroup
    flexible: bool = False  # any multiples of m, n and k will do
    invocations: int = 0  # the size of workgroup that a flexible shape of workgroup scope is for

    def offers(self, matrix: Matrix, invocations: int) -> bool:
        uses: dict[int, tuple[tuple[str, ...], int, int]] = {
            CooperativeMatrixUse.MatrixAKHR: ((self.a,), self.m, self.k),
            CooperativeMatrixUse.MatrixBKHR: ((self.b,), self.k, self.n),
            CooperativeMatrixUse.MatrixAccumulatorKHR: ((self.c, self.result), self.m, self.n),
        }
        types, rows, columns = uses.get(matrix.use, ((), 1, 1))
        if self.flexible:
            fits = matrix.rows * matrix.columns > 0 and matrix.rows % rows == matrix.columns % columns == 0
        else:
            fits = (matrix.rows, matrix.columns) == (rows, columns)
        # In SPIR-V the sign belongs to the multiplication, not to the type.
        same_type = matrix.dtype.removeprefix("u") in [name.removeprefix("u") for name in types]
        return fits and same_type and matrix.scope == self.scope and self.invocations in (0, invocations)

    def __str__(self) -> str:
        return f"{self.m}x{self.n}x{self.k} {self.a} to {self.result}"


@dataclass(frozen=True)
class MatrixSupport:
    """The three limits are those of VK_NV_cooperative_matrix2."""

    shapes: tuple[MatrixShape, ...] = ()
    largest_workgroup: int = 0
    largest_dimension: int = 0
    reserved_shared_bytes: int = 0

    @property
    def plain_shapes(self) -> list[MatrixShape]:
        return [s for s in self.shapes if s.scope == Scope.Subgroup and not s.flexible and not s.saturating]


def check_matrices(support: MatrixSupport, interface: Interface, subgroup_size: int, shared_limit: int) -> None:
    invocations, width = math.prod(interface.local_size), interface.local_size[0]
    for matrix in interface.matrices:
        too_large = max(matrix.rows, matrix.columns) > support.largest_dimension
        if not any(shape.offers(matrix, invocations) for shape in support.shapes if not (shape.flexible and too_large)):
            scope = f" for a workgroup of {invocations}" if matrix.scope == Scope.Workgroup else ""
            size = f"{matrix.rows}x{matrix.columns}"
            raise Unsupported(f"the driver lacks CooperativeMatrixKHR of {size} {matrix.dtype}{scope}")
    if interface.matrices and width % subgroup_size:
        raise Unsupported(
            f"the driver lacks subgroups that divide a local size of {width} in x, which cooperative matrices need;"
            f" it has subgroups of {subgroup_size}"
        )
    if any(matrix.scope == Scope.Workgroup for matrix in interface.matrices):
        if invocations > support.largest_workgroup or (invocations // subgroup_size).bit_count() != 1:
            raise Unsupported(f"the driver lacks cooperative matrices for a workgroup of {invocations}")
        if (needed := interface.shared_bytes + support.reserved_shared_bytes) > shared_limit:
            raise Unsupported(f"the driver lacks a maxComputeSharedMemorySize of {needed}; it has {shared_limit}")
