#version 450
#extension GL_GOOGLE_include_directive : require
// Scales a row by its sum. The helper takes a memory barrier for one that makes invocations wait.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
#include "broadcast.glsl"

void main()
{
    uint i = gl_GlobalInvocationID.x, sum = 0;
    for (uint k = 0; gl_LocalInvocationIndex == 0 && k < 128; k++)
        sum += x[i + k];
    y[i] = x[i] * broadcast(sum);
}
