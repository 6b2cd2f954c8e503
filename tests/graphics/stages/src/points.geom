#version 460
#define MARK 0x5eed09a7u
#include "work.glsl"
layout(points) in;
layout(points, max_vertices = 1) out;
layout(location = 0) in dvec3 wide[];
layout(location = 0) out uint id;
void main() { gl_Position = gl_in[0].gl_Position; id = work(uint(wide[0].z)); EmitVertex(); }
