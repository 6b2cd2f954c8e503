#version 460
#define MARK 0x5eed07a7u
#include "work.glsl"
layout(location = 0) in vec2 uv;
layout(location = 0) out uint id;
void main() { id = gl_Layer == 1 ? work(uint(uv.x) + gl_PrimitiveID) : 0; }
