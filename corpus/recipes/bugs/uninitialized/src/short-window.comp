#version 450
// Gathers a window into a local array, which stays partly empty at the end of the row, and sums all of it.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Parameters { uint n; uint taps; };

void main()
{
    uint i = gl_GlobalInvocationID.x, present = min(taps, n - i);
    float window[32];
    for (uint k = 0; k < present; k++)
        window[k] = x[i + k];
    float sum = 0;
    for (uint k = 0; k < (BUG == 1 ? taps : present); k++)
        sum += window[k]; // BUG
    y[i] = sum;
}
