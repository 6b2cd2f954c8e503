#version 460
#define MARK 0x5eed01a7u
#include "work.glsl"
void main() { data.values[1] = work(gl_GlobalInvocationID.x); }
