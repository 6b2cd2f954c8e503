#version 460
#extension GL_EXT_ray_tracing : require
#define MARK 0x5eed13a7u
#include "work.glsl"
layout(location = 0) rayPayloadInEXT uint found;
void main() { found = work(found); }
