#version 450
#extension GL_GOOGLE_include_directive : require
// Sets a default and lets a helper override it. Where the helper does not, the default is lost.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
#include "options.glsl"

void main()
{
    float offset = 0;
    read_offset(offset); // BUG
    y[gl_GlobalInvocationID.x] = offset + x[gl_GlobalInvocationID.x]; // BUG
}
