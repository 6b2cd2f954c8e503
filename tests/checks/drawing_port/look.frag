#version 450
layout(location = 0) out uint colour;
layout(binding = 0) uniform usampler2D picture;

void main() { colour = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).r; }
