#version 450
layout(location = 0) flat out uint instance;
layout(location = 1) out vec4 unwritten_and_unread;

void main()
{
    instance = gl_InstanceIndex;
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
