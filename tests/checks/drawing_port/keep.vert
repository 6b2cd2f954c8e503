#version 450
layout(binding = 0) buffer Words { uint words[]; };
layout(push_constant) uniform Given { uint together; };

void main()
{
    words[together == 1 ? 0 : gl_VertexIndex] = 1;
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
