#version 450
layout(vertices = 4) out;
void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    if (gl_InvocationID == 0) {
        gl_TessLevelOuter = float[](2, 2, 2, 2);
        gl_TessLevelInner = float[](2, 2);
    }
}
