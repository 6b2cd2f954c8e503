#version 450
// A reduction that leaves out the barriers of its last steps, as old CUDA code does within a warp.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared uint partial[64];

void main()
{
    uint lane = gl_LocalInvocationID.x;
    partial[lane] = x[gl_GlobalInvocationID.x];
    barrier();
    for (uint stride = 32; stride > 0; stride /= 2) {
        if (lane < stride)
            partial[lane] += partial[lane + stride]; // BUG
        if (BUG == 0 || stride > 4)
            barrier();
    }
    if (lane == 0)
        y[gl_WorkGroupID.x] = partial[0];
}
