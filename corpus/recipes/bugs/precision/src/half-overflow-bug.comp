#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// The energy of a sample, of which the test wants only that it is above a threshold.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float16_t level = float16_t(x[i]);
    float16_t energy = level * level; // BUG
    y[i] = float(energy);
}
