"""How the driver's subgroups of one workgroup wait for each other and exchange values, also in divergent flow.

lavapipe and SwiftShader run each of their subgroups, here called a vector, as a coroutine. Only one of a workgroup's
runs at a time, and a barrier does no more than let the next one run, wherever each of them stands. So a vector that
comes to a subgroup operation votes for that operation's position and yields until all have voted. Those with the lowest
position go on together, and the others vote again. A barrier of the shader and its end are positions too.

The active lanes of a vector read and write the state of the vote in step and with equal values, as if they were one.
SwiftShader takes turns between the blocks of two branches, but runs a loop in one piece. So whatever must not be parted
stands in a loop.
"""

from ....module.tables.grammar import BuiltIn, Op, Scope, StorageClass
from ....protocol.subgroups import CHECK
from ...sites import Kind
from .words import Words

LAST = 0xFFFFFFFF
_MOST_INVOCATIONS = 1024
_ALL_MEMORY = 0x948  # AcquireRelease, for buffers, shared memory and images
_OUT_OF_ORDER = "the driver ran two branches with subgroup operations in an order that the harness cannot follow"


class Meetings:
    def __init__(self, words: Words) -> None:
        self._words, self._editor = words, words.editor
        editor, uint = self._editor, self._editor.uint
        # The votes so far, the lowest of them, the number of the round, and the position that won the last round.
        self._state = self._shared(editor.vector(uint, 4))
        self._missed = self._shared(uint, _MOST_INVOCATIONS)  # for each vector, the last position that won without it
        # Rounds take turns at two halves: a vector may vote again while others still read the last round's values.
        self._stamps = self._shared(editor.vector(uint, 2), 2 * _MOST_INVOCATIONS)
        self._values: dict[int, int] = {}
        self._functions: dict[int, int] = {}
        self._site = words.work.site(Kind.UNCHECKED, check=CHECK, text=_OUT_OF_ORDER)

    def begin(self) -> None:
        words, editor, number = self._words, self._editor, self._editor.number
        editor.emit(Op.Store, self._state, words.join(number(0), number(LAST), number(0), number(0)))
        editor.emit(Op.Store, self._element(self._missed, words.first_of_vector()), number(0))
        for round in map(number, (0, 1)):
            editor.emit(Op.Store, self._slot(self._stamps, round, words.index()), words.join(number(0), number(0)))
        self._yield()

    def wait(self, position: int, before_loop: int | None = None) -> None:
        editor = self._editor
        editor.compute(Op.FunctionCall, editor.uint, self._function(0), position, before_loop or editor.number(LAST))

    def offer(self, position: int, slot: int, value: int) -> int:
        """Waits, and leaves the value for the others. Returns the stamp that they have on theirs too."""
        editor = self._editor
        function = self._function(editor.definitions[value].type)
        round = editor.compute(Op.FunctionCall, editor.uint, function, position, editor.number(LAST), slot, value)
        return self._words.join(round, position)

    def take(self, stamp: int, slot: int, type: int) -> tuple[int, int]:
        """Whether anyone offered a value in this slot, and the value."""
        words, editor = self._words, self._editor
        exists = words.test(Op.ULessThan, slot, words.invocations())
        round, slot = words.split(stamp)[0], words.choose(exists, slot, editor.number(0))
        found = editor.load(self._slot(self._stamps, round, slot))
        same = words.test(Op.All, editor.compute(Op.IEqual, editor.vector(editor.boolean, 2), found, stamp))
        return words.test(Op.LogicalAnd, exists, same), editor.load(self._slot(self._values[type], round, slot))

    def _shared(self, type: int, count: int = 0) -> int:
        editor = self._editor
        type = editor.declare_anew(Op.TypeArray, type, editor.number(count)) if count else type
        return editor.declare_anew(
            Op.Variable, StorageClass.Workgroup, type=editor.pointer(StorageClass.Workgroup, type)
        )

    def _element(self, array: int, index: int) -> int:
        editor = self._editor
        type = editor.definitions[self._words.shapes.type_of(array).operands[1]].operands[0]
        return editor.compute(Op.AccessChain, editor.pointer(StorageClass.Workgroup, type), array, index)

    def _slot(self, array: int, round: int, slot: int) -> int:
        words, number = self._words, self._editor.number
        half = words.of(Op.IMul, words.of(Op.BitwiseAnd, round, number(1)), number(_MOST_INVOCATIONS))
        return self._element(array, words.of(Op.IAdd, half, slot))

    def _yield(self) -> None:
        self._editor.emit(Op.ControlBarrier, *map(self._editor.number, (Scope.Workgroup, Scope.Workgroup, _ALL_MEMORY)))

    def _function(self, type: int) -> int:
        """It returns the round that its position won. `type` is that of the value to offer, or 0."""
        editor, uint = self._editor, self._editor.uint
        if type not in self._functions:
            if type:
                self._values[type] = self._shared(type, 2 * _MOST_INVOCATIONS)
            self._functions[type] = editor.new_id()
            with editor.function(self._functions[type], uint, uint, uint, *((uint, type) if type else ())) as given:
                editor.emit(Op.ReturnValue, self._meet(*given))
        return self._functions[type]

    def _meet(self, position: int, before_loop: int, slot: int = 0, value: int = 0) -> int:
        words, editor, number = self._words, self._editor, self._editor.number
        voted_in = editor.compute(
            Op.Variable, editor.pointer(StorageClass.Function, editor.uint), StorageClass.Function
        )
        editor.emit(Op.Store, voted_in, number(LAST))
        head, body, again, merge = (editor.new_id() for _ in range(4))
        editor.emit(Op.Branch, head)
        editor.label(head)
        editor.emit(Op.LoopMerge, merge, again, 0)
        editor.emit(Op.Branch, body)
        editor.label(body)
        round = self._vote(position, voted_in)
        if value:
            editor.emit(Op.Store, self._slot(self._stamps, round, slot), words.join(round, position))
            editor.emit(Op.Store, self._slot(self._values[editor.definitions[value].type], round, slot), value)
        self._yield()
        *_, present, winner = words.split(editor.load(self._state))
        winner = words.choose(words.test(Op.INotEqual, present, round), winner, number(0))
        won = words.test(Op.IEqual, winner, position)
        kept = self._element(self._missed, words.first_of_vector())
        missed = editor.load(kept)
        late = words.test(Op.ULessThanEqual, position, missed)
        words.work.runtime.flag(CHECK, late, self._site, number(0), number(0))
        editor.emit(Op.Store, kept, words.choose(won, words.least(missed, before_loop), words.greatest(missed, winner)))
        editor.emit(Op.BranchConditional, won, merge, again)
        editor.label(again)
        editor.emit(Op.Branch, head)
        editor.label(merge)
        return editor.load(voted_in)

    def _vote(self, position: int, voted_in: int) -> int:
        """Once in each round: a driver also yields at barriers that no lane has reached. Returns the round."""
        words, editor, number = self._words, self._editor, self._editor.number
        state = editor.load(self._state)
        votes, lowest, round, winner = words.split(state)
        votes, lowest = words.of(Op.IAdd, votes, number(1)), words.least(lowest, position)
        closed = words.join(number(0), number(LAST), words.of(Op.IAdd, round, number(1)), lowest)
        complete = words.test(Op.IEqual, votes, editor.builtin(BuiltIn.NumSubgroups))
        changed = words.choose(complete, closed, words.join(votes, lowest, round, winner))
        due = words.test(Op.INotEqual, editor.load(voted_in), round)
        editor.emit(Op.Store, self._state, words.choose(due, changed, state))
        editor.emit(Op.Store, voted_in, round)
        return round
