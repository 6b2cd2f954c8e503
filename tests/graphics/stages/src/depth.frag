#version 460
#define MARK 0x5eed04a7u
#include "work.glsl"
layout(location = 0) sample in float z;
void main() { gl_FragDepth = uintBitsToFloat(work(floatBitsToUint(z) + gl_SampleID)); }
