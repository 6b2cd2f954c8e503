#version 450
// Reverses each tile. The invocations beyond the end leave before the barrier.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint n; };
shared uint tile[64];

void main()
{
    uint lane = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
#if BUG
    if (i >= n)
        return;
#endif
    if (i < n)
        tile[lane] = x[i];
    barrier(); // BUG
    if (i < n)
        y[i] = tile[min(64, n - (i - lane)) - 1 - lane];
}
