#version 450
#extension GL_GOOGLE_include_directive : require
// Applies a tone curve that is kept in a local array.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Parameters { float gain; };
#include "curve.glsl"

void main()
{
    float points[5];
    for (int k = 0; k < 5; k++)
        points[k] = gain * k * k;
    y[gl_GlobalInvocationID.x] = curve(points, x[gl_GlobalInvocationID.x]);
}
