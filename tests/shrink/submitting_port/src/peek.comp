#version 450
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1) buffer Y { vec4 y; };
void main() { y = texelFetch(photo, ivec2(0), 0); }
