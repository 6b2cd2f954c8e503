#version 460
#extension GL_GOOGLE_include_directive : require
#include "runs.glsl"
void main() { RAN(4); }
