#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 2) readonly buffer Table { uvec4 table[2048]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] + table[32 * i].x;
}
