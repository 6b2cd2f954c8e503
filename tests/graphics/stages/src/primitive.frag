#version 460
#extension GL_EXT_mesh_shader : require
#define MARK 0x5eed08a7u
#include "work.glsl"
layout(location = 0) in vec2 uv;
layout(location = 1) perprimitiveEXT flat in uint material;
layout(location = 0) out uint id;
void main() { id = work(material + gl_PrimitiveID) + uint(uv.x); }
