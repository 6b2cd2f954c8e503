"""The checks `uninitialized` and `undefined`, and the overflows of `precision`: a finding needs a use.

A value is used when it is stored outside the workgroup, or decides an index or a branch.
"""

import functools
from collections.abc import Callable, Iterator

from ...module.binary import Instruction
from ...module.flow import Block, Function
from ...module.glsl import Glsl
from ...module.tables.grammar import Op, StorageClass
from ..pointers import ATOMICS, LOCALS, Pointer
from ..poison import TEXEL_READS, poisoned, poisoned_texel, poisoned_varying
from ..sites import Kind
from ..undefined import variable_behind
from ..work import Part, Work
from .origins import Origins
from .rules import Rules, inputs
from .shadows import Shadows
from .survey import DEVICE_MEMORY, Survey
from .values import CERTAIN, CLEAN, MEMORY, MOST_SCALARS, Leaf, Tree, Values, whole

# These may replace a word, or a part of it, whatever it held.
_REPLACING = (Op.AtomicLoad, Op.AtomicStore, Op.AtomicExchange, Op.AtomicCompareExchange, Op.AtomicAnd)
_TAKING_COORDINATES = frozenset(
    op for op in Op if op.name.startswith(("ImageSample", "ImageFetch", "ImageRead", "ImageWrite", "ImageGather"))
)
_TEMPORARY = "param"  # glslang passes an `out` argument through a variable of this name


class Taint(Part):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self._values, self._origins = Values(work), Origins(work)
        self._survey = Survey(work, self._values, self._origins)
        self._shadows = Shadows(work, self._values, self._survey)
        self._rules = Rules(work, self._values, self._of)
        self._copied_to = {each.operands[1]: each.operands[0] for each in work.instructions if each.op == Op.Store}
        self._taints: dict[int, Tree] = {}
        self._passing: dict[int, list[int]] = {}  # the private variables for a parameter, or for a function's result
        self._incoming: dict[tuple[int, int], list[int]] = {}  # by an OpPhi and a block that leads to it
        self._phis: list[tuple[int, Instruction, int]] = []  # the place in the code, the original, the scalar

    def enter_function(self, function: Function) -> None:
        self._function, self._blocks = function, {block.label: block for block in function.blocks}
        for each in function.blocks[0].instructions:
            if each.op == Op.Variable and each.result in self._survey.tainted:
                self._shadows.add_local(each)

    def enter_block(self, block: Block) -> None:
        self._block = block
        for parameter in self._function.parameters if block is self._function.blocks[0] else ():
            if not self._survey.is_own_pointer(parameter.result):
                self._receive(parameter.result, parameter)

    def before(self, instruction: Instruction) -> Instruction:
        op, operands, *_ = instruction
        pointers = self.work.pointers
        for access in pointers.accesses(instruction):
            self._use_as_index(*(step.value for step in pointers[access.pointer].steps))
        if op == Op.Store:
            self._store(pointers[operands[0]], self._of(operands[1]), operands[1])
        elif op == Op.CopyMemory:
            self._store(pointers[operands[0]], self._load(pointers[operands[1]], None), None)
        elif op in ATOMICS and op != Op.AtomicLoad and len(operands) > 3:
            name = pointers.name(pointers[operands[0]])
            self._use(self._of(operands[4 if op == Op.AtomicCompareExchange else 3]), f"goes into {name}", name)
        elif op in (Op.VectorExtractDynamic, Op.VectorInsertDynamic):
            self._use_as_index(operands[-1])
        elif op in _TAKING_COORDINATES:
            self._use_as_index(operands[1])
            if op == Op.ImageWrite:
                self._use(
                    self._outgoing(self._of(operands[2]), operands[2]), "is stored to an image", "image", stored=True
                )
        elif op in (Op.BranchConditional, Op.Switch):
            self._use(self._of(operands[0]), "decides a branch", "branch")
        elif op == Op.ReturnValue:
            self._send(self._function.head.result, operands[0])
        elif op == Op.FunctionCall:
            for argument, parameter in self._survey.passed(instruction):
                if not self._survey.is_own_pointer(argument):
                    self._send(parameter.result, argument)
            for outer, inner in self._by_reference(instruction):
                self._shadows.copy(inner, outer)
        if op in (Op.Branch, Op.BranchConditional, Op.Switch):
            self._prepare_phis()
        return instruction

    def after(self, instruction: Instruction) -> None:
        op, operands, _, result = instruction
        if op in ATOMICS:
            self._atomic(instruction)
        elif op == Op.FunctionCall:
            for argument, parameter in self._by_reference(instruction):
                self._shadows.copy(argument, parameter)
            self._receive(operands[0], instruction)
        elif op == Op.ExtInst and (accesses := self.work.pointers.accesses(instruction)):
            self._store(self.work.pointers[accesses[0].pointer], CLEAN, None)
        elif result not in self._survey.tainted or op in (Op.Variable, Op.Undef):
            return
        elif op == Op.Phi:
            self._phi(instruction)
        elif op == Op.Load:
            self._taints[result] = self._load(self.work.pointers[operands[0]], result)
        elif op in TEXEL_READS:
            self._taints[result] = self._with_origins(instruction, self._texel(instruction))
        else:
            self._taints[result] = self._values.settled(
                self._with_origins(instruction, self._rules.result(instruction))
            )

    def leave_function(self, function: Function) -> None:
        code, zero = self.editor.code, self.editor.number(0)
        for place, phi, scalar in self._phis:
            ways = (
                ((self._incoming.get((phi.result, b)) or [zero] * (scalar + 1))[scalar], b) for b in phi.operands[1::2]
            )
            code[place] = code[place]._replace(operands=tuple(word for way in ways for word in way))
        self._phis.clear()

    def begin(self) -> None:
        self._origins.begin()

    def _of(self, value: int) -> Tree:
        if value in self._survey.tainted and value not in self._taints:
            made = self.editor.definitions[value]
            if made.op == Op.ConstantComposite:
                return tuple(map(self._of, made.operands))
            if made.op == Op.Undef:  # an optimizer has put this for a variable that nothing wrote
                return frozenset([self.editor.number(self._unwritten(None, Kind.ORIGIN))])
        return self._taints.get(value, CLEAN)

    def _unwritten(self, name: str | None, kind: Kind) -> int:
        text = f"reads {name or 'a variable'} where nothing has written it"
        site = self.work.site(kind, check="uninitialized", variable=name, text=text)
        return site | (MEMORY if kind == Kind.MEMORY_ORIGIN else CERTAIN)

    def _with_origins(self, instruction: Instruction, tree: Tree) -> Tree:
        """What comes of a tainted operand keeps the first origin."""
        editor, values = self.editor, self._values
        for origin in self._origins.of(instruction):
            name = variable_behind(self.work, origin.operand)
            site = self.work.site(Kind.ORIGIN, check=origin.check, variable=name, text=f"computes {origin.text}")
            conditions, scalars = values.components(origin.condition()), []
            for lane, leaf in enumerate(values.spread(tree, instruction.type)):
                condition = conditions[lane % len(conditions)]
                if leaf:
                    leaf = frozenset([values.id(leaf)])
                    weaker = editor.compute(
                        Op.ULessThan, editor.boolean, *leaf, editor.number(min(origin.rank, MEMORY))
                    )
                    condition = editor.compute(Op.LogicalAnd, editor.boolean, condition, weaker)
                scalars.append(values.choose(condition, frozenset([editor.number(site | origin.rank)]), leaf))
            tree = values.gather(iter(scalars), instruction.type)
        return tree

    def _load(self, pointer: Pointer, value: int | None) -> Tree:
        name = self.work.pointers.name(pointer)
        if name == _TEMPORARY and value in self._copied_to:
            name = self.work.pointers.name(self.work.pointers[self._copied_to[value]])
        if self._survey.has_shadow(pointer):
            return self._shadows.load(pointer, functools.partial(self._unwritten, name, Kind.ORIGIN))
        if value and pointer.storage in DEVICE_MEMORY and "uninitialized" in self.work.checks:
            origin = frozenset([self.editor.number(self._unwritten(name, Kind.MEMORY_ORIGIN))])
            return self._from_memory(value, origin, poisoned)
        if value and self._survey.is_varying(pointer) and "uninitialized" in self.work.checks:
            text = f"reads {name}, which the stage before has not written"
            site = self.work.site(Kind.ORIGIN, check="uninitialized", variable=name, text=text)
            return self._from_memory(value, frozenset([self.editor.number(site | CERTAIN)]), poisoned_varying)
        return CLEAN

    def _texel(self, read: Instruction) -> Tree:
        if "uninitialized" not in self.work.checks or not (unwritten := poisoned_texel(self.work, read.result)):
            return CLEAN
        name = variable_behind(self.work, read.operands[0])
        origin = frozenset([self.editor.number(self._unwritten(name, Kind.ORIGIN))])
        return self._values.gather((self._values.choose(each, origin, CLEAN) for each in unwritten), read.type)

    def _from_memory(self, value: int, origin: Leaf, test: Callable[[Work, int], list[int]]) -> Tree:
        editor, type = self.editor, self.editor.definitions[value].type
        if self._values.count(type) > MOST_SCALARS:
            return CLEAN
        if self.shapes.lanes(type):
            scalars = [self._values.choose(each, origin, CLEAN) for each in test(self.work, value)]
            return self._values.gather(iter(scalars), type) if scalars else CLEAN
        parts = [
            editor.compute(Op.CompositeExtract, part, value, at)
            for at, part in enumerate(self.shapes.parts(type) or ())
        ]
        return tuple(self._from_memory(part, origin, test) for part in parts) or CLEAN

    def _store(self, pointer: Pointer, tree: Tree, value: int | None) -> None:
        if self._survey.has_shadow(pointer):
            self._shadows.store(pointer, tree if whole(tree) else CLEAN)
        elif pointer.storage not in (*LOCALS, StorageClass.Workgroup):
            name = self.work.pointers.name(pointer)
            self._use(self._outgoing(tree, value), f"is stored to {name}", name, stored=True)

    def _outgoing(self, tree: Tree, value: int | None) -> Tree:
        """An overflow does no harm if the value has become finite again, as in 1 / (1 + exp(x))."""
        if "precision" not in self.work.checks or not whole(tree):
            return tree
        if value and self._is_packed(value):
            return tree
        type = self.editor.definitions[value].type if value else 0
        if not (value and self.shapes.lanes(type) and self.shapes.float_bits(type)):
            return self._without_overflows(whole(tree))
        infinite = self._values.components(self._origins.is_infinite(value))
        scalars = zip(infinite, self._values.spread(tree, type), strict=True)
        return tuple(self._values.choose(each, leaf, self._without_overflows(leaf)) for each, leaf in scalars)

    def _is_packed(self, value: int) -> bool:
        made = self.editor.definitions[value]
        parts = made.operands if made.op == Op.CompositeConstruct else ()
        return self.shapes.glsl(made) == Glsl.PackHalf2x16 or any(map(self._is_packed, parts))

    def _without_overflows(self, leaf: Leaf) -> Leaf:
        if not leaf or "precision" not in self.work.checks:
            return leaf
        editor, taint = self.editor, self._values.id(leaf)
        return self._values.choose(
            editor.compute(Op.ULessThan, editor.boolean, taint, editor.number(MEMORY)), CLEAN, frozenset([taint])
        )

    def _atomic(self, instruction: Instruction) -> None:
        """One that builds on the old value uses it."""
        pointer = self.work.pointers[instruction.operands[0]]
        if instruction.op not in _REPLACING:
            self._use(self._load(pointer, instruction.result), "goes into an atomic operation", "atomic")
        if instruction.op == Op.AtomicLoad:
            self._taints[instruction.result] = self._load(pointer, instruction.result)
        elif self._survey.has_shadow(pointer):
            self._shadows.store(pointer, CLEAN)

    def _use_as_index(self, *values: int) -> None:
        self._use(whole(*map(self._of, values)), "is used as an index", "index")

    def _use(self, tree: Tree, text: str, group: str, *, stored: bool = False) -> None:
        if leaf := whole(tree) if stored else self._without_overflows(whole(tree)):
            site = self.work.site(Kind.SINK, text=text)
            self.work.runtime.flag(("use", group), None, site, self._values.id(leaf), self.editor.number(0))

    def _by_reference(self, call: Instruction) -> Iterator[tuple[Pointer, Pointer]]:
        for argument, parameter in self._survey.passed(call):
            if self._survey.is_own_pointer(argument) and parameter.result in self._survey.tainted:
                yield self.work.pointers[argument], self.work.pointers[parameter.result]

    def _variables_for(self, id: int, type: int) -> list[int]:
        if id not in self._survey.tainted or self._values.count(type) > MOST_SCALARS:
            return []
        if id not in self._passing:
            count = self._values.count(type)
            self._passing[id] = [self.editor.variable(StorageClass.Private, self.editor.uint) for _ in range(count)]
        return self._passing[id]

    def _send(self, id: int, value: int) -> None:
        type = self.editor.definitions[value].type
        if variables := self._variables_for(id, type):
            for variable, leaf in zip(variables, self._values.spread(self._of(value), type), strict=True):
                self.editor.emit(Op.Store, variable, self._values.id(leaf))

    def _receive(self, id: int, value: Instruction) -> None:
        if variables := self._variables_for(id, value.type):
            scalars = (frozenset([self.editor.load(variable)]) for variable in variables)
            self._taints[value.result] = self._values.gather(scalars, value.type)

    def _is_followed(self, phi: Instruction) -> bool:
        return phi.result in self._survey.tainted and self._values.count(phi.type) <= MOST_SCALARS

    def _phi(self, phi: Instruction) -> None:
        """Its operands are filled in at the end of the function, since those of a loop come later."""
        if self._is_followed(phi):
            scalars = []
            for scalar in range(self._values.count(phi.type)):
                self._phis.append((len(self.editor.code), phi, scalar))
                scalars.append(frozenset([self.editor.compute(Op.Phi, self.editor.uint)]))
            self._taints[phi.result] = self._values.gather(iter(scalars), phi.type)

    def _prepare_phis(self) -> None:
        here = self._block.label
        for label in dict.fromkeys(self._block.successors(self.editor.definitions)):
            for phi in self._blocks[label].instructions:
                if phi.op == Op.Phi and self._is_followed(phi):
                    value = inputs(self.work, phi)[phi.operands[1::2].index(here)]
                    scalars = self._values.spread(self._of(value), phi.type)
                    self._incoming[phi.result, here] = list(map(self._values.id, scalars))
