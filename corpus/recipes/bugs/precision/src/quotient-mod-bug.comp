#version 450
// The column of a tile in an atlas that is 12 tiles wide.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = mod(float(x[i]), 12.0); // BUG
}
