"""The reader and the editor, on modules whose content the test knows."""

import contextlib
import struct
from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.guest.module.binary import Instruction, body_digest, read_module, requirements
from harness.guest.module.editor import Editor
from harness.guest.module.errors import BadModule
from harness.guest.module.reflect import reflect
from harness.guest.module.tables.grammar import Op
from tests.support.modules import PUSH_CONSTANT, STORAGE_BUFFER, Assembly, encode

NAMES = st.text("abcé_", min_size=1, max_size=9)
# A member is its name, the padding before it, the lanes of its element, and its length if it is an array.
MEMBERS = st.lists(
    st.tuples(NAMES, st.integers(0, 3), st.integers(1, 4), st.none() | st.integers(1, 9)), min_size=1, max_size=4
)
BUFFERS = st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 9)), st.tuples(NAMES, MEMBERS, st.booleans()))
SHADERS = st.tuples(BUFFERS, MEMBERS, st.tuples(*[st.integers(1, 64)] * 3), st.lists(st.integers(1, 999), max_size=3))


def add_block(assembly, members):
    """Its id, and each member's name, offset and size."""
    types, layout, end = [], [], 0
    for name, padding, lanes, length in members:
        kind = assembly.float if lanes == 1 else assembly.type(23, assembly.float, lanes)
        if length:
            kind = assembly.decorate(assembly.type(28, kind, assembly.constant(length)), 6, 16)
        types.append(kind)
        layout.append((name, end + 16 * padding, 16 * ((length or 1) - 1) + 4 * lanes))
        end += 16 * (padding + (length or 1))
    block = assembly.decorate(assembly.type(30, *types), 2)
    for index, (name, offset, _) in enumerate(layout):
        assembly.names += encode(6, block, index, name)
        assembly.decorations += encode(72, block, index, 35, offset)
    return block, layout


def assemble(buffers, push, local_size, shared):
    assembly, bindings = Assembly(local_size=local_size), []
    for (set, binding), (name, members, write_only) in buffers.items():
        block, layout = add_block(assembly, members)
        variable = assembly.decorate(assembly.decorate(assembly.variable(block, STORAGE_BUFFER), 34, set), 33, binding)
        assembly.names += encode(5, variable, name)
        if write_only:
            assembly.decorate(variable, 25)
        bindings.append((set, binding, name, layout, write_only))
    block, pushed = add_block(assembly, push)
    assembly.variable(block, PUSH_CONSTANT)
    for id, length in enumerate(shared):
        assembly.shared_floats(assembly.operation(132, assembly.specialization(id, length), assembly.constant(2)))
    return assembly.code(), sorted(bindings), pushed


def layout_of(block):
    return [(member.name, member.offset, member.type.size) for member in block.members]


@given(SHADERS)
def test_reflection_finds_what_a_module_declares(shader):
    code, bindings, pushed = assemble(*shader)
    found, (*_, local_size, shared) = reflect(code), shader
    assert [(b.set, b.binding, b.names[0], layout_of(b.block), b.write_only) for b in found.bindings] == bindings
    assert (found.stage, found.entry, found.local_size) == ("compute", "main", local_size)
    assert (layout_of(found.push), found.shared_bytes) == (pushed, 8 * sum(shared))
    assert reflect(code, {id: struct.pack("<I", 5) for id in range(3)}).shared_bytes == 40 * len(shared)
    assert read_module(code).to_bytes() == code


@settings(max_examples=500)
@given(SHADERS, st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 40) | st.integers(0, 2**32 - 1)), min_size=1))
def test_a_damaged_module_gives_an_interface_or_a_reason(shader, damage):
    words = array("I", assemble(*shader)[0])
    for place, word in damage[:3]:
        words[5 + place % (len(words) - 5)] = word
    with contextlib.suppress(BadModule):
        assert len(reflect(words.tobytes()).local_size) == 3
    with contextlib.suppress(BadModule):
        assert read_module(words.tobytes()).to_bytes() == words.tobytes()


def signed(function):
    return lambda a, b: function(a.view(np.int32), b.view(np.int32))


ARITHMETIC = {
    128: np.add,
    130: np.subtract,
    132: np.multiply,
    134: np.floor_divide,
    135: signed(lambda a, b: (a.astype(np.int64) - np.fmod(a.astype(np.int64), b)) // b),
    137: np.mod,
    138: signed(np.fmod),
    139: signed(np.mod),
    197: np.bitwise_or,
    198: np.bitwise_xor,
    199: np.bitwise_and,
}
SHIFTS = {194: np.right_shift, 195: signed(np.right_shift), 196: np.left_shift}
COMPARISONS = {
    170: np.equal,
    171: np.not_equal,
    **dict(zip((172, 174, 176, 178), ORDERS := (np.greater, np.greater_equal, np.less, np.less_equal), strict=True)),
    **dict(zip((173, 175, 177, 179), map(signed, ORDERS), strict=True)),
}
WORDS = st.integers(1, 9) | st.integers(2**32 - 9, 2**32 - 1) | st.integers(1, 2**32 - 1)


def length_of(assembly, constant, specialized=None):
    assembly.shared_floats(constant)
    return reflect(assembly.code(), specialized).shared_bytes // 4


@pytest.mark.parametrize("opcode", [*ARITHMETIC, *SHIFTS, *COMPARISONS])
@settings(max_examples=25)
@given(a=WORDS, b=WORDS)
def test_a_size_follows_each_operation_on_specialization_constants(opcode, a, b):
    assembly, b = Assembly(), b % 32 if opcode in SHIFTS else b
    operands = assembly.specialization(0, 1), assembly.constant(b)
    wanted = int((ARITHMETIC | SHIFTS | COMPARISONS)[opcode](np.array([a], np.uint32), np.array([b], np.uint32))[0])
    if opcode in COMPARISONS:
        condition = assembly.operation(opcode, *operands, type=assembly.bool)
        size, wanted = assembly.operation(169, condition, *operands), a if wanted else b
    else:
        size = assembly.operation(opcode, *operands)
    assert length_of(assembly, size, {0: struct.pack("<I", a)}) == wanted % 2**32


def test_a_size_follows_operations_on_vectors():
    assembly = Assembly()
    pair = assembly.type(23, assembly.uint, 2)
    first = assembly.value(51, pair, assembly.specialization(0, 3), assembly.constant(5))
    second = assembly.operation(82, assembly.constant(7), first, 0, type=pair)  # (7, 5)
    mixed = assembly.operation(79, first, second, 1, 2, type=pair)  # (5, 7)
    product = assembly.operation(132, mixed, second, type=pair)
    assert length_of(assembly, assembly.operation(81, product, 1)) == 35


def test_a_size_that_cannot_be_worked_out_is_an_error_and_not_zero():
    assembly = Assembly()
    with pytest.raises(BadModule, match="OpCooperativeMatrixLengthKHR"):
        length_of(assembly, assembly.operation(4460, assembly.float))


def test_requirements_are_read_in_either_byte_order():
    words = array("I", Assembly(capabilities=[39, 9], extensions=["SPV_KHR_8bit_storage"]).code())
    for _ in range(2):
        found = requirements(words.tobytes())
        assert (found.version, found.capabilities, found.extensions) == ((1, 3), (1, 9, 39), ("SPV_KHR_8bit_storage",))
        words.byteswap()


def test_the_body_is_the_same_whatever_a_program_adds_to_the_preamble():
    other = Assembly()
    other.constant(1)
    added = Assembly(capabilities=[9], extensions=["SPV_KHR_float_controls"], local_size=(8, 8, 1))
    assert body_digest(added.code()) == body_digest(Assembly().code()) != body_digest(other.code())


def test_the_editor_adds_values_with_new_ids_and_declares_no_type_twice():
    assembly = Assembly()
    module = read_module(assembly.code())
    editor = Editor(module)

    def change(instruction):
        if instruction.op == Op.Return:
            seven = editor.declare(Op.Constant, 7, type=editor.declare(Op.TypeInt, 32, 0))
            editor.compute(Op.IAdd, assembly.uint, seven, editor.declare(Op.Constant, 7, type=assembly.uint))
        return instruction

    edited, new = read_module(editor.rewrite(change).to_bytes()), module.bound
    assert edited.declarations == (*module.declarations, Instruction(Op.Constant, (7,), assembly.uint, new))
    assert [each.op for each in edited.functions] == [Op.Function, Op.Label, Op.IAdd, Op.Return, Op.FunctionEnd]
    assert (edited.definitions[new + 1], edited.bound) == ((Op.IAdd, (new, new), assembly.uint, new + 1), new + 2)
