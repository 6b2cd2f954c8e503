#version 450
layout(binding = 0) writeonly buffer Marks { float marks[]; };
void main()
{
    marks[int(gl_FragCoord.y) * 4 + int(gl_FragCoord.x)] = gl_FragCoord.x;
}
