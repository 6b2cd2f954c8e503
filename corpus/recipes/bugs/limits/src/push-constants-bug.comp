#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Table { uint offset; uint table[32]; }; // BUG

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] + table[i % 16] + offset;
}
