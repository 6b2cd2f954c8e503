#version 460
#extension GL_GOOGLE_include_directive : require
#include "runs.glsl"
layout(vertices = 1) out;
void main() { RAN(1); gl_TessLevelOuter = float[](1, 1, 1, 1); }
