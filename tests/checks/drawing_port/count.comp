#version 450
layout(local_size_x = 3) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(push_constant) uniform Given { uint first; };

void main() { words[first + gl_LocalInvocationIndex] = gl_LocalInvocationIndex; }
