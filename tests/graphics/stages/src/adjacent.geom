#version 460
#define MARK 0x5eed0aa7u
#include "work.glsl"
layout(lines_adjacency, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in Block { uint id; } corners[];
void main() { gl_Position = vec4(work(corners[3].id)); gl_PointSize = gl_in[2].gl_PointSize; EmitVertex(); }
