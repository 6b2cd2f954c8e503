#version 460
#define MARK 0x5eed0ca7u
#include "work.glsl"
layout(quads, fractional_odd_spacing, point_mode) in;
layout(location = 0) in uint ids[];
layout(location = 1) patch in Patch { float weights[2]; };
layout(location = 0) out uint id;
void main() { gl_Position = gl_in[1].gl_Position * weights[1]; id = work(ids[2]); }
