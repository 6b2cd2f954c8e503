#version 450
layout(location = 0) in uint corner;

void main() { gl_Position = vec4(corner == 1 ? 3 : -1, corner == 2 ? 3 : -1, 0, 1); }
