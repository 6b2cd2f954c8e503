#version 460
#extension GL_GOOGLE_include_directive : require
#include "runs.glsl"
layout(local_size_x = 1) in;
void main() { RAN(9); }
