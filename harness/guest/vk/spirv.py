"""SPIR-V's binary form: the numbers that this package uses, and a walk over instructions."""

from array import array
from collections.abc import Iterator, Sequence
from enum import IntEnum

from .errors import BadModule

MAGIC = 0x07230203
HEADER_WORDS = 5


class Op(IntEnum):
    Name = 5
    MemberName = 6
    Extension = 10
    ExtInstImport = 11
    ExtInst = 12
    MemoryModel = 14
    EntryPoint = 15
    ExecutionMode = 16
    Capability = 17
    TypeVoid = 19
    TypeBool = 20
    TypeInt = 21
    TypeFloat = 22
    TypeVector = 23
    TypeMatrix = 24
    TypeImage = 25
    TypeSampler = 26
    TypeSampledImage = 27
    TypeArray = 28
    TypeRuntimeArray = 29
    TypeStruct = 30
    TypePointer = 32
    TypeFunction = 33
    ConstantTrue = 41
    ConstantFalse = 42
    Constant = 43
    ConstantComposite = 44
    SpecConstantTrue = 48
    SpecConstantFalse = 49
    SpecConstant = 50
    SpecConstantComposite = 51
    SpecConstantOp = 52
    Function = 54
    FunctionEnd = 56
    Variable = 59
    Load = 61
    Store = 62
    AccessChain = 65
    InBoundsAccessChain = 66
    ArrayLength = 68
    Decorate = 71
    MemberDecorate = 72
    CompositeConstruct = 80
    CompositeExtract = 81
    CopyObject = 83
    FConvert = 115
    Bitcast = 124
    IAdd = 128
    FAdd = 129
    ISub = 130
    IMul = 132
    FMul = 133
    UDiv = 134
    SDiv = 135
    Dot = 148
    Select = 169
    ULessThan = 176
    SLessThan = 177
    ShiftRightLogical = 194
    ShiftLeftLogical = 196
    LoopMerge = 246
    Label = 248
    Branch = 249
    BranchConditional = 250
    Return = 253
    ExecutionModeId = 331
    SDot = 4450
    TypeCooperativeMatrixKHR = 4456
    CooperativeMatrixLoadKHR = 4457
    CooperativeMatrixStoreKHR = 4458
    CooperativeMatrixMulAddKHR = 4459


class Decoration(IntEnum):
    SpecId = 1
    Block = 2
    BufferBlock = 3
    RowMajor = 4
    ArrayStride = 6
    MatrixStride = 7
    BuiltIn = 11
    NonWritable = 24
    Binding = 33
    DescriptorSet = 34
    Offset = 35


class Storage(IntEnum):
    UniformConstant = 0
    Input = 1
    Uniform = 2
    Workgroup = 4
    Function = 7
    PushConstant = 9
    StorageBuffer = 12


def to_words(code: bytes) -> "array[int]":
    if len(code) % 4 or len(code) < 4 * HEADER_WORDS or (words := array("I", code))[0] != MAGIC:
        raise BadModule("not a SPIR-V module")
    return words


def instructions(words: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    """Each opcode with its operands."""
    at = HEADER_WORDS
    while at < len(words):
        end = at + (words[at] >> 16)
        if not at < end <= len(words):
            raise BadModule(f"the instruction at word {at} is cut short")
        yield words[at] & 0xFFFF, words[at + 1 : end]
        at = end


def encode(op: int, *operands: int | str) -> list[int]:
    words: list[int] = []
    for operand in operands:
        if isinstance(operand, str):
            data = operand.encode()
            words += array("I", data + bytes(4 - len(data) % 4))
        else:
            words.append(operand)
    return [(len(words) + 1) << 16 | op, *words]


def to_text(words: Sequence[int]) -> str:
    return array("I", words).tobytes().partition(b"\0")[0].decode(errors="replace")
