"""Small SPIR-V modules, put together from the specification's numbers and with none of the harness's code."""

import struct

COMPUTE, STORAGE_BUFFER, PUSH_CONSTANT, WORKGROUP = 5, 12, 9, 4


def encode(opcode, *operands):
    words = []
    for operand in operands:
        if isinstance(operand, str):
            data = operand.encode() + bytes(4 - len(operand.encode()) % 4)
            words += struct.unpack(f"<{len(data) // 4}I", data)
        else:
            words.append(operand)
    return [(len(words) + 1) << 16 | opcode, *words]


class Assembly:
    """A compute shader that does nothing, to which a test adds declarations."""

    def __init__(self, capabilities=(), extensions=(), local_size=(1, 1, 1), version=0x10300):
        self.version, self.bound, self.main = version, 2, 1
        self.head = [word for number in (1, *capabilities) for word in encode(17, number)]
        self.head += [word for name in extensions for word in encode(10, name)]
        self.head += encode(14, 0, 1) + encode(15, COMPUTE, self.main, "main") + encode(16, self.main, 17, *local_size)
        self.names, self.decorations, self.declarations = [], [], []
        self.void, self.bool = self.type(19), self.type(20)
        self.uint, self.float, self.signature = self.type(21, 32, 0), self.type(22, 32), self.type(33, self.void)

    def type(self, opcode, *operands):
        self.declarations += encode(opcode, self.bound, *operands)
        self.bound += 1
        return self.bound - 1

    def value(self, opcode, type, *operands):
        self.declarations += encode(opcode, type, self.bound, *operands)
        self.bound += 1
        return self.bound - 1

    def constant(self, number):
        return self.value(43, self.uint, number)

    def specialization(self, id, default):
        return self.decorate(self.value(50, self.uint, default), 1, id)

    def operation(self, opcode, *operands, type=None):
        return self.value(52, type or self.uint, opcode, *operands)

    def decorate(self, target, *operands):
        self.decorations += encode(71, target, *operands)
        return target

    def variable(self, type, storage):
        return self.value(59, self.type(32, storage, type), storage)

    def shared_floats(self, length):
        self.variable(self.type(28, self.float, length), WORKGROUP)

    def code(self):
        body = encode(54, self.void, self.main, 0, self.signature) + encode(248, self.bound) + encode(253) + encode(56)
        words = [0x07230203, self.version, 0, self.bound + 1, 0, *self.head, *self.names, *self.decorations]
        words += self.declarations + body
        return struct.pack(f"<{len(words)}I", *words)
