#version 450
// uninitialized: bytes and halves that the host wrote equal a part of the word with which the check fills new memory.
// y = x + POISON % 2**16 + POISON % 2**8
// z = 1024 uint16
// content = np.tile([POISON % 2**16, 1, 2, POISON % 2**16], 256)
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 2) readonly buffer Z { uint16_t halves[]; };
layout(binding = 2) readonly buffer Bytes { uint8_t bytes[]; };
void main()
{
    uint own[2];
    own[0] = x[i];
    y[i] = own[x[i] > 0 ? BUG : 0] + halves[4 * i + 3 * (i % 2)] + bytes[8 * i];
}
