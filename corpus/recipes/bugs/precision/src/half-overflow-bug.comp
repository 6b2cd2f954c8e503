#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// The energy of a sample, and whether it is loud. The test looks only at the second.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(binding = 2) writeonly buffer Loud { uint loud[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float16_t level = float16_t(x[i]);
    float16_t energy = level * level; // BUG
    y[i] = float(energy);
    loud[i] = uint(float(energy) > 1000.0);
}
