#version 460
#define MARK 0x5eed03a7u
#include "work.glsl"
layout(location = 1) in Block { flat uint id; mat2 m; } block;
layout(location = 0) out vec4 color;
layout(location = 2) out uvec2 ids[2];
void main() { color = vec4(block.m); ids[1] = uvec2(work(block.id)); }
