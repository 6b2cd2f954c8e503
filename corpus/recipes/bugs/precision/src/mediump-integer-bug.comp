#version 450
// The offset of a row in an image that is 1920 pixels wide.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    mediump int row = x[i];
    y[i] = row * 1920; // BUG
}
