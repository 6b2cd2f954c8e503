#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] * x[i];
}
