#version 450
// races: neighbouring bytes and halves have different owners.
// y = x[np.arange(256) ^ 1] % 256 + x[np.arange(256) ^ 2]
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 2) coherent buffer Z { uint8_t bytes[256]; uint16_t halves[]; };
shared uint8_t small[64];
void main()
{
    small[lane] = uint8_t(x[i]);
    bytes[BUG == 1 ? i & ~1 : i] = small[lane];
    halves[i] = uint16_t(x[i]);
    memoryBarrierBuffer();
    barrier();
    y[i] = uint(bytes[i ^ 1]) + uint(halves[i ^ 2]);
}
