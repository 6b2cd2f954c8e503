#version 450
// The mean of each group, of which some are empty. The quotient is taken before the count is looked at.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Sums { uint sums[]; };
layout(binding = 1) readonly buffer Counts { uint counts[]; };
layout(binding = 2) writeonly buffer Y { uint y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
#if BUG
    uint mean = sums[i] / counts[i]; // BUG
#else
    uint mean = sums[i] / max(counts[i], 1);
#endif
    y[i] = mean * min(counts[i], 1);
}
