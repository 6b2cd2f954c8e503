"""The taint of a value: for each of its scalars, a `uint` that is 0, or else names the site of its origin.

The site is in the low half. The high half ranks origins, since a value that has several keeps the greatest.
"""

import functools
from collections.abc import Iterator

from ...module.glsl import Glsl
from ...module.tables.grammar import Op
from ..work import Work

OVERFLOW, MEMORY, CERTAIN = 1 << 16, 2 << 16, 3 << 16
MOST_SCALARS = 64  # a larger value counts as clean while it is copied whole

# A scalar's taint is the greatest of some ids. They are merged late, so that arithmetic adds no code.
Leaf = frozenset[int]
Tree = Leaf | tuple["Tree", ...]
CLEAN: Leaf = frozenset()
_MOST_UNMERGED = 4


def leaves(tree: Tree) -> Iterator[Leaf]:
    if isinstance(tree, frozenset):
        yield tree
    else:
        for part in tree:
            yield from leaves(part)


def whole(*trees: Tree) -> Leaf:
    return CLEAN.union(*(leaf for tree in trees for leaf in leaves(tree)))


def part_of(tree: Tree, index: int) -> Tree:
    """A leaf may stand for a composite whose parts all have that taint."""
    return tree if isinstance(tree, frozenset) else tree[index]


class Values:
    def __init__(self, work: Work) -> None:
        self._editor, self._shapes = work.editor, work.shapes
        self._counts: dict[int, int] = {}

    def count(self, type: int) -> int:
        """How many scalars a value of the type has, or more than `MOST_SCALARS` if it is not to be followed."""
        if type not in self._counts:
            parts, op = self._shapes.parts(type), self._shapes.definitions[type].op
            plain = self._shapes.lanes(type) or op == Op.TypePointer
            self._counts[type] = sum(map(self.count, parts)) if parts else 1 if plain else MOST_SCALARS + 1
        return self._counts[type]

    def spread(self, tree: Tree, type: int) -> list[Leaf]:
        """A leaf for each scalar."""
        if not (parts := self._shapes.parts(type)):
            return [whole(tree)]
        return [leaf for at, part in enumerate(parts) for leaf in self.spread(part_of(tree, at), part)]

    def gather(self, scalars: Iterator[Leaf], type: int) -> Tree:
        parts = self._shapes.parts(type)
        return tuple(self.gather(scalars, part) for part in parts) if parts else next(scalars)

    def id(self, leaf: Leaf) -> int:
        editor = self._editor
        greater = functools.partial(editor.glsl, Glsl.UMax, editor.uint)
        return functools.reduce(greater, sorted(leaf)) if leaf else editor.number(0)

    def settled(self, tree: Tree) -> Tree:
        """Merged where it has grown so large that merging it at each use would cost more."""
        if isinstance(tree, frozenset):
            return frozenset([self.id(tree)]) if len(tree) > _MOST_UNMERGED else tree
        done = {part: self.settled(part) for part in dict.fromkeys(tree)}
        return tuple(done[part] for part in tree)

    def choose(self, condition: int, a: Leaf, b: Leaf) -> Leaf:
        if a == b:
            return a
        return frozenset([self._editor.compute(Op.Select, self._editor.uint, condition, self.id(a), self.id(b))])

    def components(self, value: int) -> list[int]:
        """The scalars of a scalar or a vector."""
        type = self._editor.definitions[value].type
        lanes, scalar = self._shapes.lanes(type), self._shapes.scalar(type).result
        return (
            [self._editor.compute(Op.CompositeExtract, scalar, value, at) for at in range(lanes)]
            if lanes > 1
            else [value]
        )
