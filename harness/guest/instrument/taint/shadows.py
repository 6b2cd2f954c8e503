"""Local and shared variables that can be tainted get a shadow: a variable of the same shape, made of `uint`.

A shadow starts as zeros. Where its variable may be read unwritten, 0 means that, and each taint is kept with its lowest
bit flipped.
"""

from collections.abc import Callable, Iterator

from ...module.binary import Instruction
from ...module.tables.grammar import Op, StorageClass
from ..bounds import kept_inside
from ..pointers import Pointer
from ..work import Work
from .survey import Survey
from .values import CLEAN, MOST_SCALARS, Leaf, Tree, Values


class Shadows:
    def __init__(self, work: Work, values: Values, survey: Survey) -> None:
        self._work, self._editor, self._shapes = work, work.editor, work.shapes
        self._values, self._survey = values, survey
        self._mirrors: dict[int, int] = {}
        self._variables: dict[int, int] = {}

    def add_local(self, variable: Instruction) -> None:
        """At the start of its function, so that each call has a new one."""
        editor, mirror = self._editor, self._mirror(self._work.pointers[variable.result].type)
        type, written = editor.pointer(StorageClass.Function, mirror), len(variable.operands) > 1
        start = self._filled(mirror, self._flip(variable.result)) if written else None
        self._variables[variable.result] = editor.compute(
            Op.Variable, type, StorageClass.Function, start or editor.null(mirror)
        )

    def load(self, pointer: Pointer, origin: Callable[[], int]) -> Tree:
        """`origin` gives the taint of what nothing wrote."""
        if self._values.count(pointer.type) > MOST_SCALARS:
            return CLEAN
        editor, flipped = self._editor, self._flip(pointer.root.result)
        scalars: list[Leaf] = []
        for chain, lanes in self._vectors(pointer):
            taint, type = editor.load(chain), editor.vector(editor.uint, lanes)
            if flipped:
                unwritten = editor.compute(Op.IEqual, editor.vector(editor.boolean, lanes), taint, editor.null(type))
                kept = editor.compute(Op.BitwiseXor, type, taint, editor.splat(editor.number(1), lanes))
                taint = editor.compute(Op.Select, type, unwritten, editor.splat(editor.number(origin()), lanes), kept)
            scalars += (frozenset([id]) for id in self._values.components(taint))
        return self._values.gather(iter(scalars), pointer.type)

    def store(self, pointer: Pointer, tree: Tree) -> None:
        editor, values, flipped = self._editor, self._values, self._flip(pointer.root.result)
        if tree == CLEAN or values.count(pointer.type) > MOST_SCALARS:
            editor.emit(
                Op.Store, self._chain(pointer, (), pointer.type), self._filled(self._mirror(pointer.type), flipped)
            )
            return
        scalars = values.spread(tree, pointer.type)
        merged = {leaf: values.id(leaf) for leaf in dict.fromkeys(scalars)}
        ids = (merged[leaf] for leaf in scalars)
        for chain, lanes in self._vectors(pointer):
            type, own = editor.vector(editor.uint, lanes), [next(ids) for _ in range(lanes)]
            taint = editor.compute(Op.CompositeConstruct, type, *own) if lanes > 1 else own[0]
            if flipped:
                taint = editor.compute(Op.BitwiseXor, type, taint, editor.splat(editor.number(1), lanes))
            editor.emit(Op.Store, chain, taint)

    def copy(self, target: Pointer, source: Pointer) -> None:
        """Between an argument and its parameter. What is unwritten stays so."""
        value = self._editor.load(self._chain(source, (), source.type))
        self._editor.emit(Op.Store, self._chain(target, (), target.type), value)

    def _flip(self, root: int) -> int:
        return int(root in self._survey.unwritten)

    def _mirror(self, type: int) -> int:
        if type not in self._mirrors:
            editor, (op, operands, *_) = self._editor, self._shapes.definitions[type]
            if op == Op.TypeStruct:
                mirror = editor.declare_anew(op, *map(self._mirror, operands))
            elif op in (Op.TypeArray, Op.TypeMatrix):
                length = operands[1] if op == Op.TypeArray else editor.number(operands[1])
                mirror = editor.declare_anew(Op.TypeArray, self._mirror(operands[0]), length)
            else:
                mirror = editor.vector(editor.uint, self._shapes.lanes(type))
            self._mirrors[type] = mirror
        return self._mirrors[type]

    def _filled(self, mirror: int, number: int) -> int:
        if not number:
            return self._editor.null(mirror)
        if not (parts := self._shapes.parts(mirror)):
            return self._editor.number(number)
        filled = {part: self._filled(part, number) for part in dict.fromkeys(parts)}
        return self._editor.declare(Op.ConstantComposite, *(filled[part] for part in parts), type=mirror)

    def _chain(self, pointer: Pointer, further: tuple[int, ...], type: int) -> int:
        editor, root = self._editor, pointer.root
        # A parameter's shadow is private: shaders cannot recurse, so a function has one call at a time.
        storage = pointer.storage if root.op == Op.Variable else StorageClass.Private
        if root.result not in self._variables:
            mirror = self._mirror(self._work.pointers[root.result].type)
            start = self._filled(mirror, self._flip(root.result) if len(root.operands) > 1 else 0)
            self._variables[root.result] = editor.declare_anew(
                Op.Variable, storage, start, type=editor.pointer(storage, mirror)
            )
        indices = (*(kept_inside(self._work, step) for step in pointer.steps), *map(editor.number, further))
        if not indices:
            return self._variables[root.result]
        kind = editor.pointer(storage, self._mirror(type))
        return editor.compute(Op.AccessChain, kind, self._variables[root.result], *indices)

    def _vectors(self, pointer: Pointer) -> Iterator[tuple[int, int]]:
        """A pointer into the shadow for each scalar or vector of the value, and its number of components."""

        def walk(type: int, path: tuple[int, ...]) -> Iterator[tuple[int, int]]:
            if self._shapes.lanes(type) or not (parts := self._shapes.parts(type)):
                yield self._chain(pointer, path, type), self._shapes.lanes(type) or 1
                return
            for at, part in enumerate(parts):
                yield from walk(part, (*path, at))

        return walk(pointer.type, ())
