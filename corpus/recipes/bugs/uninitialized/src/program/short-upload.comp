#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Bias { uint bias[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = i + bias[i]; // BUG
}
