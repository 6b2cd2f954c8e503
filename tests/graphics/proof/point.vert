#version 460
#extension GL_GOOGLE_include_directive : require
#include "runs.glsl"
void main() { RAN(0); gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1; }
