#version 450
// The mean of 64 samples.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    mediump float sum = 0.0;
    for (uint k = 0; k < 64; k++)
        sum += x[64 * i + k]; // BUG
    y[i] = sum / 64.0;
}
