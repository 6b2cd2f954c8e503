#version 460
#extension GL_GOOGLE_include_directive : require
#include "runs.glsl"
layout(isolines, point_mode) in;
void main() { RAN(2); gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1; }
