#version 450
#extension GL_GOOGLE_include_directive : require
// A rotation by no bits shifts by all 32.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
#include "rotate.glsl"

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = rotate_left(x[i], i % 32);
}
