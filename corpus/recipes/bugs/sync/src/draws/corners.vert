#version 450
// Takes the number of its corner from a vertex buffer.
layout(location = 0) in uint corner;

void main()
{
    gl_Position = vec4(corner == 256 ? 3 : -1, corner == 255 ? 3 : -1, 0, 1);
}
