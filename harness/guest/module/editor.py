"""Makes a changed copy of a module."""

from collections.abc import Callable
from dataclasses import replace

from .binary import Instruction, Module
from .tables.grammar import Op


class Editor:
    def __init__(self, module: Module) -> None:
        self._module, self._bound = module, module.bound
        self._declarations = list(module.declarations)
        self._functions: list[Instruction] = []
        self._declared = {(each.op, each.type, each.operands): each.result for each in module.declarations}

    def rewrite(self, change: Callable[[Instruction], Instruction]) -> Module:
        """Each instruction of the functions becomes what `change` returns, after whatever `change` has `compute`d."""
        self._functions = []
        for instruction in self._module.functions:
            self._functions.append(change(instruction))
        declarations, functions = tuple(self._declarations), tuple(self._functions)
        return replace(self._module, bound=self._bound, declarations=declarations, functions=functions)

    def compute(self, op: Op, type: int, *operands: int) -> int:
        """The id of a new value, worked out just before the instruction that is being changed."""
        self._functions.append(Instruction(op, operands, type, self._new_id()))
        return self._functions[-1].result

    def declare(self, op: Op, *operands: int, type: int = 0) -> int:
        """The id of a type or a constant. One that the module has is used again: a second scalar type is invalid."""
        if (key := (op, type, operands)) not in self._declared:
            self._declared[key] = self._new_id()
            self._declarations.append(Instruction(op, operands, type, self._declared[key]))
        return self._declared[key]

    def _new_id(self) -> int:
        self._bound += 1
        return self._bound - 1
