#version 450
layout(location = 0) out uint colour;

void main() { colour = 1; }
