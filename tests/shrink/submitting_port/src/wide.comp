#version 450
layout(binding = 0) buffer X { uvec2 x; };
void main() { x = unpackDouble2x32(sqrt(packDouble2x32(x))); }
