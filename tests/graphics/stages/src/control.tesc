#version 460
#define MARK 0x5eed0ba7u
#include "work.glsl"
layout(vertices = 1) out;
layout(location = 0) in uint ids[];
layout(location = 0) out vec3 normals[];
layout(location = 1) patch out uint whole;
void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
    normals[gl_InvocationID] = vec3(gl_TessLevelOuter[0] = 2);
    whole = work(ids[gl_InvocationID]);
}
