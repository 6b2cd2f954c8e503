#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 shade;
void main()
{
    gl_Position = position;
    gl_PointSize = 1;
    shade = tint;
}
