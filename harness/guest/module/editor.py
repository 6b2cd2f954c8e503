"""Makes a changed copy of a module."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from .binary import Instruction, Module
from .tables.grammar import BuiltIn, Capability, Decoration, ExecutionModel, Op, StorageClass

# The parts of a module before its types, in the order that SPIR-V demands.
_SECTIONS = (
    (Op.Capability,),
    (Op.Extension,),
    (Op.ExtInstImport,),
    (Op.MemoryModel,),
    (Op.EntryPoint,),
    (Op.ExecutionMode, Op.ExecutionModeId),
    (Op.String, Op.SourceExtension, Op.Source, Op.SourceContinued),
    (Op.Name, Op.MemberName),
    (Op.ModuleProcessed,),
    (
        *(Op.Decorate, Op.MemberDecorate, Op.DecorateId, Op.DecorateString, Op.MemberDecorateString),
        *(Op.DecorationGroup, Op.GroupDecorate, Op.GroupMemberDecorate),
    ),
)
_SECTION_OF: dict[int, int] = {op: number for number, ops in enumerate(_SECTIONS) for op in ops}


def text_words(text: str) -> tuple[int, ...]:
    data = text.encode()
    return tuple(array("I", data + b"\0" * (4 - len(data) % 4)))


def interface_of(entry: Instruction) -> tuple[int, ...]:
    """The variables that an entry point lists."""
    return entry.operands[2 + len(text_words(entry.text(2))) :]


class Editor:
    """New instructions go to the end of `code`. New variables join the interface of each entry point.

    Where only `entry` is to stay, the built-ins of the others are not used.
    """

    def __init__(self, module: Module, entry: Instruction | None = None) -> None:
        self.module, self.version = module, module.version
        self.definitions = dict(module.definitions)
        self.declarations = list(module.declarations)
        self.code: list[Instruction] = []
        self._bound = module.bound
        self._declared = {(each.op, each.type, each.operands): each.result for each in module.declarations}
        self._added_functions: list[Instruction] = []
        self._builtins = {
            each.operands[2]: each.operands[0]
            for each in module.declarations
            if each.op == Op.Decorate and each.operands[1] == Decoration.BuiltIn
            if entry is None or each.operands[0] in interface_of(entry)
        }
        self._used_builtins: set[int] = set()

    def rewrite(self, change: Callable[[Instruction], Instruction]) -> Module:
        """Each instruction of the functions becomes what `change` returns, after whatever `change` has `compute`d."""
        for instruction in self.module.functions:
            self.code.append(change(instruction))
        return self.finish()

    def finish(self) -> Module:
        declarations = [self._with_interface(each) if each.op == Op.EntryPoint else each for each in self.declarations]
        declarations.sort(key=lambda each: _SECTION_OF.get(each.op, len(_SECTIONS)))
        functions = (*self.code, *self._added_functions)
        return replace(
            self.module, version=self.version, bound=self._bound, declarations=tuple(declarations), functions=functions
        )

    def _with_interface(self, entry: Instruction) -> Instruction:
        start = 2 + len(text_words(entry.text(2)))
        added = [
            each.result
            for each in self.declarations
            if each.op == Op.Variable and (each.result >= self.module.bound or each.result in self._used_builtins)
            if self.version >= (1, 4) or each.operands[0] == StorageClass.Input
        ]
        return entry._replace(operands=(*entry.operands[:start], *dict.fromkeys((*entry.operands[start:], *added))))

    def new_id(self) -> int:
        self._bound += 1
        return self._bound - 1

    def compute(self, op: int, type: int, *operands: int) -> int:
        """The id of a new value."""
        made = Instruction(op, operands, type, self.new_id())
        self.code.append(made)
        self.definitions[made.result] = made
        return made.result

    def emit(self, op: int, *operands: int) -> None:
        """An instruction with no result."""
        self.code.append(Instruction(op, operands))

    def glsl(self, function: int, type: int, *operands: int) -> int:
        return self.compute(
            Op.ExtInst, type, self.declare(Op.ExtInstImport, *text_words("GLSL.std.450")), function, *operands
        )

    def declare(self, op: int, *operands: int, type: int = 0) -> int:
        """The id of a type or a constant. One that the module has is used again: a second scalar type is invalid."""
        if (key := (op, type, operands)) not in self._declared:
            self._declared[key] = self.declare_anew(op, *operands, type=type)
        return self._declared[key]

    def declare_anew(self, op: int, *operands: int, type: int = 0) -> int:
        """For what must not be shared, such as a variable, or a type that gets decorations."""
        made = Instruction(op, operands, type, self.new_id())
        self.declarations.append(made)
        self.definitions[made.result] = made
        return made.result

    def annotate(self, op: int, *operands: int) -> None:
        """A declaration with no result, unless the module has it."""
        if (op, 0, operands) not in self._declared:
            self._declared[op, 0, operands] = 0
            self.declarations.append(Instruction(op, operands))

    def require(self, capability: Capability, extension: str = "", version: tuple[int, int] = (1, 0)) -> None:
        self.annotate(Op.Capability, capability)
        if extension:
            self.annotate(Op.Extension, *text_words(extension))
        self.version = max(self.version, version)

    @property
    def uint(self) -> int:
        return self.declare(Op.TypeInt, 32, 0)

    @property
    def boolean(self) -> int:
        return self.declare(Op.TypeBool)

    @property
    def void(self) -> int:
        return self.declare(Op.TypeVoid)

    def vector(self, scalar: int, count: int) -> int:
        """The scalar type itself for a count of 1."""
        return self.declare(Op.TypeVector, scalar, count) if count > 1 else scalar

    def pointer(self, storage: int, type: int) -> int:
        return self.declare(Op.TypePointer, storage, type)

    def number(self, value: int) -> int:
        """A constant of the type `uint`."""
        return self.declare(Op.Constant, value & 0xFFFFFFFF, type=self.uint)

    def null(self, type: int) -> int:
        return self.declare(Op.ConstantNull, type=type)

    def splat(self, constant: int, count: int) -> int:
        type = self.vector(self.definitions[constant].type, count)
        return self.declare(Op.ConstantComposite, *[constant] * count, type=type) if count > 1 else constant

    def variable(self, storage: int, type: int) -> int:
        """A new variable outside the functions, which starts as zeros."""
        return self.declare_anew(Op.Variable, storage, self.null(type), type=self.pointer(storage, type))

    def load(self, pointer: int) -> int:
        return self.compute(Op.Load, self.definitions[self.definitions[pointer].type].operands[1], pointer)

    def builtin(self, name: BuiltIn, count: int = 1) -> int:
        """The value of an input of 32-bit integers, as `uint` or a vector of it."""
        return self.input(name, self.vector(self.uint, count))

    def input(self, name: BuiltIn, type: int) -> int:
        """The value of a built-in."""
        if name not in self._builtins:
            kind = self.pointer(StorageClass.Input, type)
            self._builtins[name] = self.declare_anew(Op.Variable, StorageClass.Input, type=kind)
            self.annotate(Op.Decorate, self._builtins[name], Decoration.BuiltIn, name)
            models = {each.operands[0] for each in self.declarations if each.op == Op.EntryPoint}
            if ExecutionModel.Fragment in models and name != BuiltIn.FragCoord:
                self.annotate(Op.Decorate, self._builtins[name], Decoration.Flat)
        self._used_builtins.add(self._builtins[name])
        value = self.load(self._builtins[name])
        return value if self.definitions[value].type == type else self.compute(Op.Bitcast, type, value)

    @contextmanager
    def function(self, id: int, result: int, *parameters: int) -> Iterator[list[int]]:
        """What is made inside is the body of a new function with these types. It gives the parameters' ids.

        A function that has a result must end with its own OpReturnValue.
        """
        outer, self.code = self.code, []
        self.code.append(Instruction(Op.Function, (0, self.declare(Op.TypeFunction, result, *parameters)), result, id))
        ids = [self.compute(Op.FunctionParameter, type) for type in parameters]
        self.label(self.new_id())
        yield ids
        if result == self.void:
            self.emit(Op.Return)
        self.emit(Op.FunctionEnd)
        self._added_functions += self.code
        self.code = outer

    def label(self, id: int) -> None:
        self.code.append(Instruction(Op.Label, result=id))

    @contextmanager
    def when(self, condition: int) -> Iterator[None]:
        """For new functions alone: in the module's own, a new block would falsify each OpPhi that names the old."""
        then, merge = self.new_id(), self.new_id()
        self.emit(Op.SelectionMerge, merge, 0)
        self.emit(Op.BranchConditional, condition, then, merge)
        self.label(then)
        yield
        self.emit(Op.Branch, merge)
        self.label(merge)

    @contextmanager
    def loop(self, count: int) -> Iterator[int]:
        """Gives the id of a `uint` that counts from 0 up to the value `count`. For new functions alone."""
        before, head, body, again, merge, following = (self.new_id() for _ in range(6))
        self.emit(Op.Branch, before)
        self.label(before)
        self.emit(Op.Branch, head)
        self.label(head)
        turn = self.compute(Op.Phi, self.uint, self.number(0), before, following, again)
        more = self.compute(Op.ULessThan, self.boolean, turn, count)
        self.emit(Op.LoopMerge, merge, again, 0)
        self.emit(Op.BranchConditional, more, body, merge)
        self.label(body)
        yield turn
        self.emit(Op.Branch, again)
        self.label(again)
        self.code.append(Instruction(Op.IAdd, (turn, self.number(1)), self.uint, following))
        self.emit(Op.Branch, head)
        self.label(merge)
