#version 450
// Loads the next row while it works on this one, also after the last row.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint rows; };

void main()
{
    uint lane = gl_LocalInvocationID.x, sum = 0, next = x[lane];
    for (uint row = 0; row < rows; row++) {
        sum += next;
        next = x[(row + 1) * 64 + lane]; // BUG
    }
    y[lane] = sum;
}
