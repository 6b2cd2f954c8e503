#version 460
#extension GL_EXT_ray_tracing : require
#define MARK 0x5eed10a7u
#include "work.glsl"
layout(location = 0) rayPayloadInEXT uvec2 found;
hitAttributeEXT vec4 normal;
void main() { found.y = work(uint(normal.w)); }
