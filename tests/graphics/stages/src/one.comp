#version 450
layout(binding = 0) buffer B { uint y[]; };
void main() { y[0] = 1; }
