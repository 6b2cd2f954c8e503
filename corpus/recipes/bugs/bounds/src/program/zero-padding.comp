#version 450
// Counts on reading zeros beyond the end of its input.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] + x[i + 1]; // BUG
}
