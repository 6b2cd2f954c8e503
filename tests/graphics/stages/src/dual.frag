#version 460
#define MARK 0x5eed06a7u
#include "work.glsl"
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 factor;
void main() { color = vec4(1); factor = vec4(work(uint(gl_FragCoord.x))); }
