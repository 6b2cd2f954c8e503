#version 460
#extension GL_EXT_multiview : require
#define MARK 0x5eed02a7u
#include "work.glsl"
layout(location = 0) in mat3 turn;
layout(location = 3, component = 1) in uvec2 ids;
layout(location = 7) in int signs[2];
struct Part { vec2 uv; uint id; };
layout(location = 2) out Parts { Part parts[2]; layout(location = 9, component = 3) float last; };
void main()
{
    gl_Position = vec4(turn[1], signs[1]);
    gl_ClipDistance[1] = last = 1;
    parts[1].id = work(ids.y + gl_ViewIndex);
}
