#version 450
// Hands on a vector for each light.
layout(location = 0) flat out uvec4 lights[BUG == 1 ? 20 : 12]; // BUG

void main()
{
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
    for (int i = 0; i < lights.length(); i++)
        lights[i] = uvec4(i < 12);
}
