"""Finds a declaration's line. SPIR-V gives it none, so it is sought in the text that a debug module carries."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..module.binary import Instruction, Module
from ..module.constants import Constants
from ..module.entries import choose_entry
from ..module.places import names_of, places_of
from ..module.tables.grammar import Decoration, Op, StorageClass

_DEBUG_INFO = "NonSemantic.Shader.DebugInfo.100"
_DEBUG_SOURCE, _DEBUG_SOURCE_CONTINUED = 35, 102
_COMMENTS = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_USES = (Op.AccessChain, Op.InBoundsAccessChain, Op.Load, Op.Store, Op.ArrayLength, Op.ImageTexelPointer)


class Spot(NamedTuple):
    variable: str | None = None
    file: str | None = None
    line: int | None = None
    function: str | None = None
    instruction: str | None = None
    note: str = ""  # for the end of the message


class Source:
    def __init__(self, module: Module, entry: str, constants: Mapping[int, bytes]) -> None:
        self._module, self._entry, self._names = module, entry, names_of(module)
        self._marks = {each.operands[:2]: each.operands[-1] for each in module.declarations if each.op == Op.Decorate}
        numbers = {id: number for (id, mark), number in self._marks.items() if mark == Decoration.SpecId}
        given = {id: constants[number] for id, number in numbers.items() if number in constants}
        self._constants = Constants(module.definitions, given)
        self._variables = [each for each in module.declarations if each.op == Op.Variable]

    def workgroup(self) -> Spot:
        if found := self._declared(r"\blocal_size_x(_id)?\b|\bnumthreads\b|@workgroup_size\b"):
            return Spot(None, *found)
        for place in places_of(self._module):
            if place.function == self._entry and place.line:
                return Spot(None, place.file, place.line, note=_no_line("the workgroup size", "the shader's start"))
        return Spot(function=self._entry)

    def shared(self) -> Spot:
        """The largest variable."""
        shared = [each for each in self._variables if each.operands[0] == StorageClass.Workgroup]
        largest = max(shared, key=lambda each: self._size(self._pointee(each)), default=None)
        return self._variable(largest, r"\b(group)?shared\b|<workgroup>")

    def pushed(self) -> Spot:
        block = next((each for each in self._variables if each.operands[0] == StorageClass.PushConstant), None)
        return self._variable(block, r"\bpush_constant\b")

    def passed(self, storage: int, stage: str) -> Spot:
        """The input or the output with the last location."""
        listed = choose_entry(
            (e for e in self._module.declarations if e.op == Op.EntryPoint), self._entry, stage
        ).listed
        own = [each for each in self._variables if each.operands[0] == storage and each.result in listed]
        last = max(own, key=lambda each: self._marks.get((each.result, Decoration.Location), -1), default=None)
        return self._variable(last, r"\bin\b" if storage == StorageClass.Input else r"\bout\b")

    def binding(self, set: int, binding: int) -> Spot:
        def place(id: int) -> tuple[int, int | None]:
            return self._marks.get((id, Decoration.DescriptorSet), 0), self._marks.get((id, Decoration.Binding))

        variable = next((each for each in self._variables if place(each.result) == (set, binding)), None)
        return self._variable(variable, r"\b(buffer|uniform|binding|register)\b")

    def _variable(self, variable: Instruction | None, keyword: str) -> Spot:
        if variable is None:
            return Spot()
        kind = self._pointee(variable)
        while self._module.definitions[kind].op in (Op.TypeArray, Op.TypeRuntimeArray):
            kind = self._module.definitions[kind].operands[0]
        members = [e.text(2) for e in self._module.declarations if e.op == Op.MemberName and e.operands[0] == kind]
        own, block = self._names.get(variable.result), self._names.get(kind)
        name = own or (members[0] if len(members) == 1 else block)
        for word in filter(None, (own, block)):
            if found := self._declared(keyword, rf"\b{re.escape(word)}\b"):
                return Spot(name, *found)
        for each, place in zip(self._module.functions, places_of(self._module), strict=True):
            if each.op in _USES and each.operands[0] == variable.result:
                note = _no_line("the declaration", "the first use") if place.line else ""
                return Spot(name, place.file, place.line, place.function, place.instruction, note)
        return Spot(name)

    def _pointee(self, variable: Instruction) -> int:
        return self._module.definitions[variable.type].operands[1]

    def _size(self, type: int) -> int:
        """Without padding."""
        op, operands, *_ = self._module.definitions[type]
        if op == Op.TypeStruct:
            return sum(map(self._size, operands))
        if op in (Op.TypeArray, Op.TypeVector, Op.TypeMatrix):
            count = self._constants.integer(operands[1]) if op == Op.TypeArray else operands[1]
            return count * self._size(operands[0])
        return operands[0] // 8 if op in (Op.TypeInt, Op.TypeFloat) else 4

    def _declared(self, *patterns: str) -> tuple[str, int] | None:
        """The line that has all patterns. Of several the preprocessor has chosen one, and nothing tells which."""
        found = {(file, number) for file, number, line in self._lines() if all(re.search(p, line) for p in patterns)}
        return found.pop() if len(found) == 1 else None

    def _lines(self) -> Iterator[tuple[str, int, str]]:
        for file, text in self._texts():
            number = 0
            for line in _COMMENTS.sub(lambda comment: "\n" * comment[0].count("\n"), text).split("\n"):
                number += 1
                if directive := re.match(r'\s*#\s*line\s+(\d+)(?:\s+"(.*)")?', line):
                    number, file = int(directive[1]) - 1, directive[2] or file
                else:
                    yield file, number, line

    def _texts(self) -> list[tuple[str, str]]:
        declared = self._module.declarations
        strings = {each.result: each.text(0) for each in declared if each.op == Op.String}
        sets = {each.result for each in declared if each.op == Op.ExtInstImport and each.text(0) == _DEBUG_INFO}
        texts: list[list[str]] = []
        for each in declared:
            debug = each.operands[1] if each.op == Op.ExtInst and each.operands[0] in sets else None
            if each.op == Op.Source and len(each.operands) > 3:
                texts.append([strings[each.operands[2]], each.text(3)])
            elif debug == _DEBUG_SOURCE:
                texts.append([strings[id] for id in each.operands[2:4]])
            elif texts and (each.op == Op.SourceContinued or debug == _DEBUG_SOURCE_CONTINUED):
                texts[-1].append(each.text(0) if debug is None else strings[each.operands[2]])
        return [(file, "".join(parts)) for file, *parts in texts]


def _no_line(what: str, instead: str) -> str:
    return f" (SPIR-V gives {what} no line, so this is {instead})"
