"""Where in the source each instruction comes from, as far as the module says."""

from typing import NamedTuple

from .binary import HEADER_WORDS, Instruction, Module
from .tables.grammar import Op

_DEBUG_INFO = "NonSemantic.Shader.DebugInfo.100"
_DEBUG_LINE, _DEBUG_NO_LINE = 103, 104


class Place(NamedTuple):
    file: str | None
    line: int | None
    function: str
    op: int
    offset: int  # in bytes from the module's start, as `spirv-dis --offsets` shows it

    @property
    def instruction(self) -> str:
        name = next((f"Op{each.name}" for each in Op if each == self.op), f"opcode {self.op}")
        return f"{name} at offset {self.offset:#x}"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else f"{self.instruction} in {self.function}"


def names_of(module: Module) -> dict[int, str]:
    return {each.operands[0]: each.text(1) for each in module.declarations if each.op == Op.Name}


def places_of(module: Module) -> list[Place]:
    """One for each of `module.functions`. A line holds until the next: compilers do not repeat it in every block."""
    definitions, names = module.definitions, names_of(module)
    names |= {each.operands[1]: each.text(2) for each in module.declarations if each.op == Op.EntryPoint}
    sets = {each.result for each in module.declarations if each.op == Op.ExtInstImport and each.text(0) == _DEBUG_INFO}
    strings = {each.result: each.text(0) for each in module.declarations if each.op == Op.String}
    offset = 4 * (HEADER_WORDS + sum(map(_length, module.declarations)))
    file: str | None = None
    line: int | None = None
    function, places = "", []
    for each in module.functions:
        debug = each.operands[1] if each.op == Op.ExtInst and each.operands[0] in sets else None
        if each.op == Op.Line:
            file, line = strings[each.operands[0]], each.operands[1] or None
        elif debug == _DEBUG_LINE:
            source, number = (definitions[id] for id in each.operands[2:4])
            file, line = strings[source.operands[2]], number.operands[0] or None
        elif each.op in (Op.NoLine, Op.FunctionEnd) or debug == _DEBUG_NO_LINE:
            file = line = None
        elif each.op == Op.Function:
            function = names.get(each.result, f"%{each.result}").partition("(")[0]
        places.append(Place(file if line else None, line, function, each.op, offset))
        offset += 4 * _length(each)
    return places


def _length(instruction: Instruction) -> int:
    return 1 + bool(instruction.type) + bool(instruction.result) + len(instruction.operands)
