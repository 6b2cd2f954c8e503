"""A module's entry points, and the variables that each uses."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .binary import Instruction, instructions
from .errors import BadModule
from .tables.grammar import ExecutionModel, Op

_STAGES: dict[int, str] = {
    **{model: "ray tracing" for model in ExecutionModel if model > ExecutionModel.Kernel},
    ExecutionModel.Vertex: "vertex",
    ExecutionModel.TessellationControl: "tessellation control",
    ExecutionModel.TessellationEvaluation: "tessellation evaluation",
    ExecutionModel.Geometry: "geometry",
    ExecutionModel.Fragment: "fragment",
    ExecutionModel.GLCompute: "compute",
    **dict.fromkeys((ExecutionModel.TaskNV, ExecutionModel.TaskEXT), "task"),
    **dict.fromkeys((ExecutionModel.MeshNV, ExecutionModel.MeshEXT), "mesh"),
}
# The operands that may be a variable or a function. In any other instruction only the first may.
_REFERS: dict[int, slice] = {
    **dict.fromkeys((Op.FunctionCall, Op.Select, Op.Phi), slice(None)),
    **dict.fromkeys((Op.Store, Op.CopyMemory, Op.UntypedAccessChainKHR, Op.UntypedInBoundsAccessChainKHR), slice(2)),
    **dict.fromkeys((Op.Function, Op.Variable), slice(0)),
    Op.EmitMeshTasksEXT: slice(None),
}


class EntryPoint(NamedTuple):
    stage: str
    name: str
    model: int  # an ExecutionModel
    function: int
    listed: tuple[int, ...]  # its inputs and outputs; from SPIR-V 1.4 on, all the variables that it uses


def entry_points(code: bytes) -> list[EntryPoint]:
    rest = itertools.dropwhile(lambda each: each.op != Op.EntryPoint, instructions(code))
    return [_read(each) for each in itertools.takewhile(lambda each: each.op == Op.EntryPoint, rest)]


def choose_entry(declared: Iterable[Instruction], name: str | None, stage: str | int | None) -> EntryPoint:
    fitting = [
        each for each in map(_read, declared) if name in (None, each.name) and stage in (None, each.stage, each.model)
    ]
    if not fitting:
        raise BadModule(" ".join(filter(None, ["it has no", str(stage or ""), "entry point", name and f'"{name}"'])))
    return min(fitting, key=lambda each: each.stage != "compute")


def _read(declared: Instruction) -> EntryPoint:
    if len(declared.operands) < 3:
        raise BadModule("an entry point is cut short")
    model, function, *rest = declared.operands
    if model not in _STAGES:
        raise BadModule(f"its execution model, number {model}, is no stage of Vulkan that the harness knows")
    ends = next((index for index, word in enumerate(rest) if not word >> 24), len(rest))  # the name's last word
    return EntryPoint(_STAGES[model], declared.text(2), model, function, tuple(rest[ends + 1 :]))


def used_variables(code: bytes, entry: EntryPoint) -> set[int]:
    """Among other ids."""
    refers: dict[int, set[int]] = defaultdict(set)
    function = 0
    for each in itertools.dropwhile(lambda each: each.op != Op.Function, instructions(code)):
        function = each.result if each.op == Op.Function else function
        refers[function].update(each.operands[_REFERS.get(each.op, slice(1))])
    used, pending = set(entry.listed), [entry.function]
    while pending:
        found = refers.pop(pending.pop(), set())
        used |= found
        pending += found & refers.keys()
    return used
