#version 450
layout(location = 0) out uint colour;
layout(binding = 0) uniform sampler2D depths;

void main() { colour = uint(textureGather(depths, gl_FragCoord.xy / 16).x); }
