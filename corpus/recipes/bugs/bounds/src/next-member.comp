#version 450
// A loop runs one step too far through an array inside a block, and so stays within the buffer.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Filter { uint weights[4]; uint flags; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint taps; };

void main()
{
    uint i = gl_GlobalInvocationID.x, sum = 0;
    for (uint k = 0; BUG == 1 ? k <= taps : k < taps; k++)
        sum += weights[k] * (i + k); // BUG
    y[i] = sum;
}
