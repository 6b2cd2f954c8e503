#version 450
// undefined: the width of a shift is that of its type.
// y = x + (x << 6) % 2**16
#extension GL_EXT_shader_explicit_arithmetic_types : require
void main()
{
    uint zero = x[i] / 5000;
    uint64_t wide = uint64_t(x[i]) << (40 + zero);
    uint16_t narrow = uint16_t(x[i]) << uint16_t(6 + 10 * BUG + zero);
    y[uint16_t(i)] = uint(uint64_t(double(wide)) >> uint8_t(40 + zero)) + narrow + uint(int8_t(float16_t(zero)));
}
