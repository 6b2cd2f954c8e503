#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// A long sum of halves. Its errors cancel only if they are rounded to the nearest.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float16_t sum = 0.0hf;
    for (uint k = 0; k < 256; k++)
        sum += float16_t(x[256 * i + k]); // BUG
    y[i] = float(sum);
}
