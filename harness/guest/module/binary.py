"""A SPIR-V module's bytes as instructions, and back."""

import hashlib
import itertools
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .errors import BadModule
from .tables.grammar import HAS_RESULT, HAS_TYPE, Op

MAGIC = 0x07230203
HEADER_WORDS = 5
# The witness leaves the same instructions out of its hash of a module's body.
_PREAMBLE = frozenset(
    (Op.Capability, Op.Extension, Op.ExtInstImport, Op.MemoryModel, Op.EntryPoint, Op.ExecutionMode, Op.ExecutionModeId)
) | {Op.Source, Op.SourceExtension}  # shaderc names two source extensions that glslang's own program does not


class Instruction(NamedTuple):
    """`type` and `result` are ids, or 0 where it has none. All words of an opcode that is too new are `operands`."""

    op: int
    operands: tuple[int, ...] = ()
    type: int = 0
    result: int = 0

    def text(self, start: int) -> str:
        """The string that begins at this operand."""
        return array("I", self.operands[start:]).tobytes().partition(b"\0")[0].decode(errors="replace")

    def words(self) -> list[int]:
        ids = [self.type] * (self.op in HAS_TYPE) + [self.result] * (self.op in HAS_RESULT)
        return [(1 + len(ids) + len(self.operands)) << 16 | self.op, *ids, *self.operands]


@dataclass(frozen=True)
class Requirements:
    """What a module says, in its first words, that it needs."""

    version: tuple[int, int]
    capabilities: tuple[int, ...]
    extensions: tuple[str, ...]


@dataclass(frozen=True)
class Module:
    version: tuple[int, int]
    generator: int
    bound: int  # the first id that is not used
    declarations: tuple[Instruction, ...]  # all that comes before the first function
    functions: tuple[Instruction, ...]

    def to_bytes(self) -> bytes:
        words = array("I", (MAGIC, self.version[0] << 16 | self.version[1] << 8, self.generator, self.bound, 0))
        for instruction in (*self.declarations, *self.functions):
            words.extend(instruction.words())
        return words.tobytes()

    @cached_property
    def definitions(self) -> dict[int, Instruction]:
        """The instruction that gives each id."""
        return {each.result: each for each in (*self.declarations, *self.functions) if each.result}


def read_module(code: bytes) -> Module:
    words = _words(code)
    found = tuple(_instructions(words))
    first = next((index for index, each in enumerate(found) if each.op == Op.Function), len(found))
    return Module(_version(words), words[2], words[3], found[:first], found[first:])


def instructions(code: bytes) -> Iterator[Instruction]:
    """For a caller that stops early: most of a module is its functions."""
    return _instructions(_words(code))


def requirements(code: bytes) -> Requirements:
    words = _words(code)
    head = list(itertools.takewhile(lambda each: each.op in (Op.Capability, Op.Extension), _instructions(words)))
    return Requirements(
        _version(words),
        tuple(sorted({number for each in head if each.op == Op.Capability for number in each.operands})),
        tuple(sorted({each.text(0) for each in head if each.op == Op.Extension})),
    )


def body_digest(code: bytes) -> str:
    """The hash of a module without its capabilities, extensions and execution modes, which programs add to."""
    preamble = itertools.takewhile(lambda each: each.op in _PREAMBLE, instructions(code))
    return hashlib.sha256(code[4 * (HEADER_WORDS + sum(len(each.words()) for each in preamble)) :]).hexdigest()


def is_swapped(code: bytes) -> bool:
    """Whether its words are in the other byte order, which SPIR-V allows and Vulkan does not."""
    return code[:4] == array("I", [MAGIC]).tobytes()[::-1]


def _words(code: bytes) -> Sequence[int]:
    words = array("I", b"" if len(code) % 4 else code)
    if is_swapped(code):
        words.byteswap()
    if len(words) < HEADER_WORDS or words[0] != MAGIC:
        raise BadModule("not a SPIR-V module")
    return words


def _version(words: Sequence[int]) -> tuple[int, int]:
    return words[1] >> 16 & 0xFF, words[1] >> 8 & 0xFF


def _instructions(words: Sequence[int]) -> Iterator[Instruction]:
    at = HEADER_WORDS
    while at < len(words):
        op, end = words[at] & 0xFFFF, at + (words[at] >> 16)
        has_type, has_result = op in HAS_TYPE, op in HAS_RESULT
        start = at + 1 + has_type + has_result
        if not start <= end <= len(words):
            raise BadModule(f"the instruction at word {at} is cut short")
        yield Instruction(
            op, tuple(words[start:end]), words[at + 1] if has_type else 0, words[start - 1] if has_result else 0
        )
        at = end
