"""Works out beforehand which values and variables can be tainted at all, so that the others cost nothing."""

from collections import defaultdict

from ...module.binary import Instruction
from ...module.flow import Function
from ...module.tables.grammar import Decoration, ExecutionModel, Op, StorageClass
from ..pointers import ATOMICS, BUFFERS, LOCALS, Pointer
from ..poison import TEXEL_READS
from ..work import Work
from .origins import Origins
from .rules import inputs
from .values import MOST_SCALARS, Values

DEVICE_MEMORY = (*BUFFERS, StorageClass.PhysicalStorageBuffer)
_OWN_MEMORY = (*LOCALS, StorageClass.Workgroup)


class Survey:
    def __init__(self, work: Work, values: Values, origins: Origins) -> None:
        self._work, self._values = work, values
        self._left_out = self._unfollowable()
        self.unwritten: set[int] = set()  # the variables and parameters that may be read before they are written
        if "uninitialized" in work.checks:
            self._find_unwritten()
        self.tainted = self._spread(origins)  # values, variables, parameters, and functions for their results

    def has_shadow(self, pointer: Pointer) -> bool:
        return pointer.storage in _OWN_MEMORY and pointer.root.result in self.tainted

    def is_varying(self, pointer: Pointer) -> bool:
        """Whether it is what a fragment gets from the stage before."""
        taken = self._work.model == ExecutionModel.Fragment and pointer.storage == StorageClass.Input
        return taken and (pointer.root.result, Decoration.BuiltIn) not in self._work.shapes.marks

    def passed(self, call: Instruction) -> list[tuple[int, Instruction]]:
        """Each argument with its parameter."""
        return list(zip(call.operands[1:], self._work.functions[call.operands[0]].parameters, strict=True))

    def is_own_pointer(self, value: int) -> bool:
        type = self._work.shapes.type_of(value)
        return type.op == Op.TypePointer and type.operands[0] in _OWN_MEMORY

    def _can_mirror(self, type: int) -> bool:
        op, operands, *_ = self._work.shapes.definitions[type]
        if op in (Op.TypeArray, Op.TypeStruct):
            return all(map(self._can_mirror, operands if op == Op.TypeStruct else operands[:1]))
        return self._values.count(type) <= MOST_SCALARS

    def _has_fixed_size(self, type: int) -> bool:
        parts = self._work.shapes.parts(type)
        return all(map(self._has_fixed_size, set(parts))) if parts else self._values.count(type) == 1

    def _unfollowable(self) -> set[int]:
        """The variables that may be written in a way which their shadows would miss."""
        work, pointers, found = self._work, self._work.pointers, set[int]()
        links: list[tuple[int, int]] = []
        for each in work.instructions:
            for access in pointers.accesses(each):
                if (pointer := pointers[access.pointer]).storage not in _OWN_MEMORY:
                    continue
                root = pointers[pointer.root.result]
                chosen = root.root.op != Op.Variable and not (
                    root.root.op == Op.FunctionParameter and root.storage in LOCALS
                )
                if chosen or not root.type:  # it may point to any variable of its kind
                    found.update(
                        id
                        for id, made in work.shapes.definitions.items()
                        if made.op == Op.Variable and made.operands[0] == root.storage
                    )
                if (
                    chosen
                    or not (root.type and self._can_mirror(root.type))
                    or (root.type, Decoration.Block) in work.shapes.marks
                    or (access.writes and not (access.whole and self._has_fixed_size(pointer.type)))
                ):
                    found.add(root.id)
            for argument, parameter in self.passed(each) if each.op == Op.FunctionCall else ():
                if self.is_own_pointer(argument):
                    links.append((pointers[argument].root.result, parameter.result))
                    if not self._can_mirror(pointers[pointers[argument].root.result].type):
                        found.add(parameter.result)
        while more := {id for link in links if not found.isdisjoint(link) for id in link} - found:
            found |= more
        return found

    def _find_unwritten(self) -> None:
        work = self._work
        declared = [
            each for each in work.editor.module.declarations if each.op == Op.Variable and not each.operands[1:]
        ]
        self.unwritten = {each.result for each in declared if each.operands[0] == StorageClass.Workgroup}
        private = {each.result for each in declared if each.operands[0] == StorageClass.Private}
        for id, function in work.functions.items():
            self._assignments(function, private if id == work.entry else set())
        calls = [each for each in work.instructions if each.op == Op.FunctionCall]
        links = [
            (work.pointers[argument].root.result, parameter.result)
            for call in calls
            for argument, parameter in self.passed(call)
            if self.is_own_pointer(argument)
        ]
        # A shadow is copied to its parameter's and back, so all that meet there must be read in the same way.
        while more := {id for link in links if not self.unwritten.isdisjoint(link) for id in link} - self.unwritten:
            self.unwritten |= more

    def _assignments(self, function: Function, private: set[int]) -> None:
        """A variable is safe if every way to each use stores the whole of it first. A call may use any private one."""
        work, pointers = self._work, self._work.pointers
        own = {
            each.result for each in function.blocks[0].instructions if each.op == Op.Variable and not each.operands[1:]
        }
        missing = {function.blocks[0].label: frozenset(own | private)}
        blocks, pending = {block.label: block for block in function.blocks}, {function.blocks[0].label: None}
        while pending:
            block = blocks[next(iter(pending))]
            del pending[block.label]
            now = set(missing[block.label])
            for each in block.instructions:
                for access in pointers.accesses(each):
                    if access.reads and pointers[access.pointer].root.result in now:
                        self.unwritten.add(pointers[access.pointer].root.result)
                    elif access.writes:
                        now.discard(access.pointer)
                if each.op == Op.FunctionCall:
                    passed = {pointers[id].root.result for id in each.operands[1:] if self.is_own_pointer(id)}
                    self.unwritten |= now & (passed | private)
            for label in block.successors(work.shapes.definitions):
                if label not in missing or not now <= missing[label]:
                    missing[label], pending[label] = missing.get(label, frozenset()) | now, None

    def _spread(self, origins: Origins) -> set[int]:
        work, pointers = self._work, self._work.pointers
        reaches: dict[int, list[int]] = defaultdict(list)
        sources = set(self.unwritten)
        reads_memory = "uninitialized" in work.checks
        if reads_memory:
            sources |= {id for id, made in work.shapes.definitions.items() if made.op == Op.Undef}
            constants = (each for each in work.editor.module.declarations if each.op == Op.ConstantComposite)
            sources.update(each.result for each in constants if not sources.isdisjoint(each.operands))
        for id, function in work.functions.items():
            for each in function.instructions:
                for value in inputs(work, each):
                    reaches[value].append(each.result)
                if origins.of(each) or (reads_memory and each.op in TEXEL_READS):
                    sources.add(each.result)
                if each.op == Op.Load or each.op in ATOMICS:
                    pointer = pointers[each.operands[0]]
                    reaches[pointer.root.result].append(each.result)
                    if reads_memory and (pointer.storage in DEVICE_MEMORY or self.is_varying(pointer)):
                        sources.add(each.result)
                elif each.op in (Op.Store, Op.CopyMemory) and self.is_own_pointer(each.operands[0]):
                    value = each.operands[1] if each.op == Op.Store else pointers[each.operands[1]].root.result
                    reaches[value].append(pointers[each.operands[0]].root.result)
                elif each.op == Op.ReturnValue:
                    reaches[each.operands[0]].append(id)
                elif each.op == Op.FunctionCall:
                    reaches[each.operands[0]].append(each.result)
                    for argument, parameter in self.passed(each):
                        if self.is_own_pointer(argument):
                            argument = pointers[argument].root.result
                            reaches[parameter.result].append(argument)
                        reaches[argument].append(parameter.result)
        tainted, pending = set[int](), list(sources)
        while pending:
            if (id := pending.pop()) and id not in tainted and id not in self._left_out:
                tainted.add(id)
                pending += reaches[id]
        return tainted
