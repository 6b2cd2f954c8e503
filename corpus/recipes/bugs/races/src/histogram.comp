#version 450
// Counts in shared memory with a plain increment.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared uint bins[16];

void main()
{
    uint lane = gl_LocalInvocationID.x;
    if (lane < 16)
        bins[lane] = 0;
    barrier();
#if BUG
    bins[x[lane]]++; // BUG
#else
    atomicAdd(bins[x[lane]], 1);
#endif
    barrier();
    if (lane < 16)
        y[lane] = bins[lane];
}
