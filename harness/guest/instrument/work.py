"""One entry point of a module while it is being instrumented, and the parts that take turns at it."""

import dataclasses
import json
from collections.abc import Collection, Sequence
from typing import Any

from ..module.binary import Instruction, Module
from ..module.editor import Editor, interface_of
from ..module.errors import BadModule
from ..module.flow import Block, Function, functions_of, reached_from
from ..module.places import Place, names_of, places_of
from ..module.shapes import Shapes
from ..module.tables.grammar import BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass
from ..protocol.checks import NotChecked, Noted, OfModule
from .pointers import BUFFERS, Pointers
from .runtime import IN_WORKGROUPS, Runtime
from .sites import Kind, Site, Sites

_RACING = (ExecutionModel.Vertex, ExecutionModel.Fragment, *IN_WORKGROUPS)  # those whose invocations can be told apart
_COMMON_MEMORY = (*BUFFERS, StorageClass.PhysicalStorageBuffer, StorageClass.Image, StorageClass.Workgroup)
_MODES = (Op.ExecutionMode, Op.ExecutionModeId)
_MERGES = (Op.SelectionMerge, Op.LoopMerge)
_LEADING = (Op.Phi, Op.Variable)
_ENDINGS = (Op.Kill, Op.TerminateInvocation, Op.DemoteToHelperInvocation, Op.EmitMeshTasksEXT)


class Part:
    """Something that adds code. It makes no new block in the module's functions, but may call new functions."""

    idle = False  # a variation that has changed nothing says so, and the driver's cache then serves the module

    def __init__(self, work: "Work") -> None:
        self.work, self.editor, self.shapes = work, work.editor, work.shapes

    def enter_function(self, function: Function) -> None:
        """Only variables may be added here."""

    def enter_block(self, block: Block) -> None:
        """After its variables and each OpPhi."""

    def before(self, instruction: Instruction) -> Instruction:
        """Returns the instruction, or one with the same result to take its place."""
        return instruction

    def after(self, instruction: Instruction) -> None:
        """Not called for the last of a block. After an OpPhi, only another may be added."""

    def leave_function(self, function: Function) -> None:
        """No code may be added here."""

    def finish(self) -> None:
        """After the last function."""

    def begin(self) -> None:
        """Code for the start of each invocation. This is called last."""


class Work:
    def __init__(self, module: Module, model: int, name: str, checks: Collection[str]) -> None:
        entries = [each for each in module.declarations if each.op == Op.EntryPoint]
        entry = next((each for each in entries if each.operands[0] == model and each.text(2) == name), None)
        if entry is None:
            raise BadModule(f'it has no entry point "{name}" for this stage')
        self.checks, self.model, self.entry = checks, model, entry.operands[1]
        self.compute, self.in_workgroups = model == ExecutionModel.GLCompute, model in IN_WORKGROUPS
        self.interface = interface_of(entry)
        self.editor = editor = Editor(module, entry)
        editor.declarations = [
            each
            for each in editor.declarations
            if (each == entry if each.op == Op.EntryPoint else each.op not in _MODES or each.operands[0] == self.entry)
        ]
        self.shapes, self.names = Shapes(module, editor.definitions), names_of(module)
        self._all = functions_of(module)
        reached = reached_from(self.entry, self._all)
        self.functions = {id: function for id, function in self._all.items() if id in reached}
        self.instructions = [each for function in self.functions.values() for each in function.instructions]
        self.pointers = Pointers(module, self.shapes, self.names)
        self.may_race = "races" in checks and model in _RACING and any(map(self._writes_memory, self.instructions))
        self.sites, self.runtime = Sites(), Runtime(editor, model, numbered=self.may_race)
        self.places = places_of(module)
        self.place: Place = self.places[0]  # of the instruction whose turn it is
        self.announcements: dict[tuple[str, str], None] = {}

    def _writes_memory(self, instruction: Instruction) -> bool:
        written = (self.pointers[each.pointer] for each in self.pointers.accesses(instruction) if each.writes)
        return instruction.op == Op.ImageWrite or any(each.storage in _COMMON_MEMORY for each in written)

    def site(self, kind: Kind, **more: Any) -> int:
        """The number of a site at the present instruction."""
        return self.sites.add(Site(kind=kind, place=self.place, **more))

    def announce(self, event: NotChecked | Noted) -> None:
        """Have the layer send this whenever the module is submitted."""
        self.announcements[announcement(event)] = None

    def cannot_check(self, checks: Sequence[str], reason: str) -> None:
        for check in checks:
            if check in self.checks:
                self.announce(NotChecked(check=check, reason=reason))

    def note_write(self) -> None:
        """It writes what other invocations can see."""
        if self.model not in _RACING:
            self.cannot_check(["races"], "it writes to memory in a geometry or a tessellation shader")

    def local_size(self) -> tuple[int, ...]:
        """Works out the three sizes of the workgroup here, as values of the type `uint`."""
        editor = self.editor
        for (id, mark), value in self.shapes.marks.items():
            if (mark, value) == (Decoration.BuiltIn, BuiltIn.WorkgroupSize):
                return tuple(map(self.as_uint, editor.definitions[id].operands))
        for mode in (each for each in editor.declarations if each.op in _MODES):
            if mode.operands[1] == ExecutionMode.LocalSize:
                return tuple(map(editor.number, mode.operands[2:]))
            if mode.operands[1] == ExecutionMode.LocalSizeId:
                return tuple(map(self.as_uint, mode.operands[2:]))
        raise BadModule("it gives no size for its workgroups")

    def as_uint(self, value: int) -> int:
        """Any scalar integer as a `uint`. A narrow one keeps its sign, as an index does."""
        editor, type = self.editor, self.shapes.type_of(value)
        if type.result == editor.uint:
            return value
        return editor.compute(Op.Bitcast if type.operands[0] == 32 else Op.SConvert, editor.uint, value)

    def apply(self, parts: Sequence[Part]) -> Module:
        """The module with only this entry point, which now runs between the code that the parts begin and end with."""
        editor = self.editor
        for id, function in self._all.items():
            self._function(function, parts if id in self.functions else ())
        for part in parts:
            part.finish()
        self.runtime.finish()
        wrapper = editor.new_id()
        with editor.function(wrapper, editor.void):
            self.runtime.begin()
            for part in parts:
                part.begin()
            editor.compute(Op.FunctionCall, editor.void, self.entry)
            self.runtime.flush()
        for at, each in enumerate(editor.declarations):
            if each.op == Op.EntryPoint:
                editor.declarations[at] = each._replace(operands=(each.operands[0], wrapper, *each.operands[2:]))
            elif each.op in _MODES:
                editor.declarations[at] = each._replace(operands=(wrapper, *each.operands[1:]))
        return editor.finish()

    def _function(self, function: Function, parts: Sequence[Part]) -> None:
        self.editor.code += (function.head, *function.parameters)
        for block in function.blocks:
            self.editor.label(block.label)
            for part in parts if block is function.blocks[0] else ():
                part.enter_function(function)
            self._block(block, parts)
        for part in parts:
            part.leave_function(function)
        self.editor.emit(Op.FunctionEnd)

    def _block(self, block: Block, parts: Sequence[Part]) -> None:
        code, instructions = self.editor.code, block.instructions
        body = max((at + 1 for at, each in enumerate(instructions) if each.op in _LEADING), default=0)
        merge: list[Instruction] = []  # it must stay right before the branch
        places = self.places[block.start : block.start + len(instructions)]
        for at in reversed(range(len(places) - 1)):  # what an optimiser has made has no line, and takes that of its use
            if not places[at].line and places[at + 1].line:
                places[at] = places[at]._replace(file=places[at + 1].file, line=places[at + 1].line)
        for at, original in enumerate(instructions):
            self.place = places[at]
            for part in parts if at == body else ():
                part.enter_block(block)
            if original.op in _MERGES:
                merge.append(original)
                continue
            changed = original
            for part in parts:
                changed = part.before(changed)
            if original.op in _ENDINGS and parts:
                self.runtime.flush()
            if at == len(instructions) - 1:
                code += (*merge, changed)
                break
            code.append(changed)
            for part in parts:
                part.after(original)


def announcement(event: NotChecked | Noted) -> tuple[str, str]:
    """The event's name and the members of its JSON object, but for those that the layer adds."""
    fields = {name: value for name, value in dataclasses.asdict(event).items() if not hasattr(OfModule, name)}
    return type(event).__name__, json.dumps(fields)[1:-1]
