#version 460
#extension GL_GOOGLE_include_directive : require
#include "runs.glsl"
layout(points) in;
layout(points, max_vertices = 1) out;
void main() { RAN(3); gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1; EmitVertex(); }
