#version 450
// Each workgroup raises a maximum that all of them share, with a comparison and a plain store.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Peak { uint peak[]; };
shared uint highest;

void main()
{
    bool first = gl_LocalInvocationIndex == 0;
    if (first)
        highest = 0;
    barrier();
    atomicMax(highest, x[gl_GlobalInvocationID.x]);
    barrier();
#if BUG
    if (first && highest > peak[0]) // BUG
        peak[0] = highest; // BUG
#else
    if (first)
        atomicMax(peak[0], highest);
#endif
}
